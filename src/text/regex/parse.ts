import { splitIntoBytes } from '../codec.ts';
import { PerlParser, setsOwnCase } from './perl.ts';
import { PosixParser } from './posix.ts';
import {
  ASCII_WORD,
  assertNode,
  charNode,
  childrenOf,
  choiceOf,
  type Pattern,
  type RegexNode,
  type RegexOptions,
  RegexSyntaxError,
  sequenceOf,
  setNode,
  WORD,
} from './tree.ts';

/** Neither parsing nor compiling can pause. */
const MAX_LENGTH = 2 ** 20;

export const isPerlLike = ({ dialect }: RegexOptions): boolean => dialect === 'perl' || dialect === 'rust';

export const isLiteral = (node: RegexNode): boolean =>
  node.kind === 'char' || (node.kind === 'sequence' && node.items.every(({ kind }) => kind === 'char'));

const literalOf = (text: string): RegexNode =>
  sequenceOf(Array.from(text, (char) => charNode(char.codePointAt(0) ?? 0)));

/** Sorts a choice of plain words that ends the pattern, so that the first to match is the longest, which POSIX wants. */
function longestWordFirst(node: RegexNode): RegexNode {
  if (node.kind === 'group') return { ...node, body: longestWordFirst(node.body) };
  if (node.kind === 'sequence')
    return {
      ...node,
      items: node.items.map((item, i, { length }) => (i === length - 1 ? longestWordFirst(item) : item)),
    };
  if (node.kind !== 'choice' || !node.items.every(isLiteral)) return node;
  const lengthOf = (word: RegexNode): number => (word.kind === 'char' ? 1 : childrenOf(word).length);
  return choiceOf(node.items.toSorted((a, b) => lengthOf(b) - lengthOf(a)));
}

/** Parses a list of patterns, any of which may match. */
export function parsePattern(sources: readonly string[], options: RegexOptions): Pattern {
  const { dialect, whole, multiline, bytes } = options;
  if (sources.reduce((sum, source) => sum + source.length, 0) > MAX_LENGTH)
    throw new RegexSyntaxError('Regular expression too big');
  const parser = isPerlLike(options) ? new PerlParser(options) : new PosixParser(options);
  const folds = parser instanceof PerlParser && sources.some(setsOwnCase);
  if (folds) parser.folds = true;
  const branches = sources
    .map((source) => (bytes ? splitIntoBytes(source) : source))
    .map((source) => (dialect === 'fixed' ? literalOf(source) : parser.parse(source)));
  let root = branches.length > 0 ? choiceOf(branches) : setNode('');
  if (!isPerlLike(options)) root = longestWordFirst(root);
  if (whole === 'word') root = sequenceOf([assertNode('notAfterWord'), root, assertNode('notBeforeWord')]);
  else if (whole && multiline) root = sequenceOf([assertNode('lineStart'), root, assertNode('lineEnd')]);
  else if (whole) root = sequenceOf([assertNode('textStart'), root, assertNode('textEnd')]);
  return {
    root,
    groupCount: parser.groupCount,
    groupNames: parser.groupNames,
    ignoreCase: options.ignoreCase === true && !folds,
    word: dialect === 'perl' ? ASCII_WORD : WORD,
  };
}
