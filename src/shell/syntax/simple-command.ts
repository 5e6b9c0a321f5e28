import { DECLARATIONS } from './names.ts';
import type { ShellScanner } from './scanner.ts';
import type { ArrayElement, Assignment, CommandNode, Redirect, Word } from './tree.ts';
import { readSubscript, readWord } from './words.ts';

const REDIRECT = /(?:(\d{1,9})|\{([A-Za-z_]\w*(?:\[\w+\])?)\})?(<<<|<<-|<<|>>|<&|>&|<>|>\||[<>](?!\())|&>>?/y;
const NO_WORD: Word = { parts: [], raw: '' };

export function expectWord(scanner: ShellScanner): Word {
  scanner.skipBlanks();
  const word = readWord(scanner);
  if (!word) throw scanner.unexpected(true);
  return word;
}

export function readRedirect(scanner: ShellScanner): Redirect | undefined {
  scanner.skipBlanks();
  const match = scanner.match(REDIRECT);
  if (!match) return undefined;
  scanner.position += match[0].length;
  const [all, digits, variable, operator = all] = match;
  const redirect = { operator, fd: digits ? Number(digits) : undefined, variable, target: expectWord(scanner) };
  if (operator !== '<<' && operator !== '<<-') return redirect;
  const raw = redirect.target.raw.replaceAll('\\\n', '');
  const delimiter = raw.replace(/\\(.)|\$?'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, (_all, escaped, single, double) =>
    double === undefined ? (escaped ?? single) : double.replace(/\\([$`"\\])/g, '$1'),
  );
  const document = { delimiter, quoted: /['"\\]/.test(raw), body: '' };
  scanner.awaitDocument(document, operator === '<<-');
  return { ...redirect, document };
}

/** Reads `[subscript]=value` or `=value` after a name, or nothing. */
function readAssigned(scanner: ShellScanner, start: number): ArrayElement | undefined {
  const subscript = scanner.sees('[') ? readSubscript(scanner) : undefined;
  const operator = scanner.take(/\+?=/y);
  if (!operator) {
    scanner.position = start;
    return undefined;
  }
  const head = scanner.source.slice(start, scanner.position);
  const value = scanner.sees('(') ? readArrayValue(scanner, NO_WORD) : (readWord(scanner) ?? NO_WORD);
  return { subscript, append: operator === '+=', value, raw: head + value.raw };
}

function readAssignment(scanner: ShellScanner): Assignment | undefined {
  const start = scanner.position;
  const name = scanner.take(/[A-Za-z_]\w*(?=[[+=])/y);
  const assigned = name ? readAssigned(scanner, start) : undefined;
  return assigned && { ...assigned, name };
}

/** Reads `(…)` after the `a=` in `head`. */
export function readArrayValue(scanner: ShellScanner, head: Word): Word {
  const { line } = scanner;
  const start = scanner.position++;
  const elements: ArrayElement[] = [];
  for (scanner.skipNewlines(); !scanner.eat(')'); scanner.skipNewlines()) {
    if (scanner.atEnd) throw scanner.unclosed(')', line);
    const keyed = scanner.sees('[') ? scanner.nested(() => readAssigned(scanner, scanner.position)) : undefined;
    if (keyed?.value.elements) throw scanner.error("syntax error near unexpected token `('");
    const value = keyed?.value ?? expectWord(scanner);
    elements.push(keyed ?? { value, raw: value.raw });
  }
  const text = scanner.source.slice(start, scanner.position);
  const rest = readWord(scanner);
  // Anything glued to the parenthesis makes the whole an ordinary string.
  if (rest)
    return {
      parts: [...head.parts, { type: 'text', text, quoted: true }, ...rest.parts],
      raw: head.raw + text + rest.raw,
    };
  return { parts: head.parts, raw: `${head.raw}(${elements.map(({ raw }) => raw).join(' ')})`, elements };
}

const takesArrays = (name: string): boolean => DECLARATIONS.has(name) || name === 'eval' || name === 'let';

export function parseSimpleCommand(scanner: ShellScanner): CommandNode & { type: 'simple' } {
  const assignments: Assignment[] = [];
  const words: Word[] = [];
  const redirects: Redirect[] = [];
  let { line } = scanner;
  for (let count = 0; ; count++) {
    if (words.length > 0) scanner.expandChainedAlias();
    else if (count > 0) scanner.expandAliases();
    const redirect = readRedirect(scanner);
    const assignment = redirect || words.length > 0 ? undefined : readAssignment(scanner);
    const word = redirect || assignment ? undefined : readWord(scanner);
    if (redirect) redirects.push(redirect);
    else if (assignment) assignments.push(assignment);
    else if (!word) return { type: 'simple', assignments, words, redirects, line };
    else {
      const opensArray = scanner.sees('(') && word.raw.endsWith('=') && words.length > 0 && takesArrays(words[0].raw);
      words.push(opensArray ? readArrayValue(scanner, word) : word);
    }
    // bash notes a command's line once it has looked one token past the first.
    if (count === 0 || (count === 1 && words.length === 2)) line = scanner.line;
  }
}
