import { ancestorsOf } from '../../../fs/paths.ts';
import { decode, encode } from '../../../text/codec.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { readIfFile } from '../store/folder.ts';
import { contentOf, isBinary } from '../store/trees.ts';

type Value = string | boolean | undefined;
type Rule = [pattern: IgnoreRules, words: string[]];

const RETURN = 13;
const rulesByRun = new WeakMap<Repository, Map<string, Rule[]>>();

function rulesIn(repo: Repository, file: string): Rule[] {
  const files = rulesByRun.get(repo) ?? new Map<string, Rule[]>();
  const rules =
    files.get(file) ??
    (readIfFile(repo.fs, file)?.split('\n') ?? []).map((line): Rule => {
      const [pattern, ...words] = line.trim().split(/\s+/);
      return [
        new IgnoreRules(pattern),
        words.flatMap((word) => (word === 'binary' ? ['-diff', '-merge', '-text'] : word)),
      ];
    });
  rulesByRun.set(repo, files.set(file, rules));
  return rules;
}

/** What `.gitattributes` files say: true for `name`, false for `-name`, or the text of `name=text`. */
export function attributeOf(repo: Repository, path: string, name: string): Value {
  let value: Value;
  const files = ['', ...ancestorsOf(path).map((directory) => `${directory}/`)].map((prefix) => [
    repo.absolute(`${prefix}.gitattributes`),
    prefix,
  ]);
  for (const [file, prefix] of [...files, [repo.common.pathOf('info/attributes'), '']]) {
    for (const [pattern, words] of rulesIn(repo, file)) {
      const word = words.findLast((one) => one.replace(/^[-!]|=.*/g, '') === name);
      if (word && pattern.match(path.slice(prefix.length), false))
        value = word[0] === '!' ? undefined : (word.split('=')[1] ?? word[0] !== '-');
    }
  }
  return value;
}

/** The line end that a file has in the work tree, where git converts it. `guessed` says that nothing declares it text. */
function conversionOf(repo: Repository, path: string): { crlf: boolean; guessed: boolean } | undefined {
  const [text, eol, filter] = ['text', 'eol', 'filter'].map((name) => attributeOf(repo, path, name));
  if (filter && ['clean', 'smudge', 'process'].some((key) => repo.config.get(`filter.${filter}.${key}`)))
    throw fatal(`${path}: filters such as '${filter}' are not supported`);
  const auto = repo.config.get('core.autocrlf');
  if (text === false || !(text || eol || auto === 'true' || auto === 'input')) return undefined;
  return { crlf: eol ? eol === 'crlf' : auto === 'true', guessed: text === 'auto' || !(text || eol) };
}

export function toStored(repo: Repository, path: string, bytes: Uint8Array): Uint8Array {
  const conversion = conversionOf(repo, path);
  if (!conversion || !bytes.includes(RETURN)) return bytes;
  const staged = repo.index.entries.get(path);
  if (conversion.guessed && (isBinary(bytes) || (staged && contentOf(repo.objects, staged).includes(RETURN))))
    return bytes;
  return encode(decode(bytes).replaceAll('\r\n', '\n'));
}

export function toWorking(repo: Repository, path: string, bytes: Uint8Array): Uint8Array {
  const conversion = conversionOf(repo, path);
  if (!conversion?.crlf || (conversion.guessed && (isBinary(bytes) || bytes.includes(RETURN)))) return bytes;
  return encode(decode(bytes).replace(/\r?\n/g, '\r\n'));
}
