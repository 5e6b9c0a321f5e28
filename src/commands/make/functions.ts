import { asSystemError } from '../../fs/errors.ts';
import { resolvePath } from '../../fs/paths.ts';
import { checkStringLength, readText, type Task } from '../../kernel/index.ts';
import { sortTexts } from '../../text/characters.ts';
import type { MakeContext, MakeFunctions } from './context.ts';
import { bind, lookUp, type VariableScope } from './variables.ts';
import { directoryOf, fileOf, stemOf, substitute, timeOf, wildcard, wordsOf } from './words.ts';

/**
 * `least` and `most` bound the number of arguments; the last argument takes in any further commas. A lazy function gets
 * its arguments unexpanded.
 */
interface FunctionDefinition {
  readonly least: number;
  readonly most: number;
  readonly lazy?: boolean;
  run(args: string[], make: MakeContext, scope: VariableScope): string | Task<string>;
}

const takes = (count: number, run: FunctionDefinition['run']): FunctionDefinition => ({
  least: count,
  most: count,
  run,
});
const lazy = (least: number, most: number, run: FunctionDefinition['run']): FunctionDefinition => ({
  least,
  most,
  run,
  lazy: true,
});
const eachWord = (change: (word: string, make: MakeContext) => string | string[]): FunctionDefinition =>
  takes(1, ([text], make) =>
    wordsOf(text)
      .flatMap((word) => change(word, make))
      .join(' '),
  );
const filter = (keeps: boolean): FunctionDefinition =>
  takes(2, ([list, text]) => {
    const names = new Set(wordsOf(list));
    const patterns = [...names].filter((name) => name.includes('%'));
    const matches = (word: string): boolean =>
      names.has(word) || patterns.some((one) => stemOf(one, word) !== undefined);
    return wordsOf(text)
      .filter((word) => matches(word) === keeps)
      .join(' ');
  });

function numberIn(make: MakeContext, text: string, which: string, name: string): number {
  if (!/^\s*\d+\s*$/.test(text)) throw make.stop(`non-numeric ${which} argument to '${name}' function: '${text}'`);
  if (which === 'first' && Number(text) === 0)
    throw make.stop(`first argument to '${name}' function must be greater than 0`);
  return Number(text);
}

const SUFFIX = /\.[^./]*$/;

const FUNCTIONS: Record<string, FunctionDefinition> = {
  subst: takes(3, ([from, to, text]) => (from ? text.split(from).join(to) : text + to)),
  patsubst: takes(3, ([from, to, text]) => substitute(from, to, text)),
  strip: eachWord((word) => word),
  findstring: takes(2, ([wanted, text]) => (text.includes(wanted) ? wanted : '')),
  filter: filter(true),
  'filter-out': filter(false),
  sort: takes(1, ([text]) => sortTexts([...new Set(wordsOf(text))]).join(' ')),
  word: takes(2, ([index, text], make) => wordsOf(text)[numberIn(make, index, 'first', 'word') - 1] ?? ''),
  wordlist: takes(3, ([from, to, text], make) =>
    wordsOf(text)
      .slice(numberIn(make, from, 'first', 'wordlist') - 1, numberIn(make, to, 'second', 'wordlist'))
      .join(' '),
  ),
  words: takes(1, ([text]) => String(wordsOf(text).length)),
  firstword: takes(1, ([text]) => wordsOf(text)[0] ?? ''),
  lastword: takes(1, ([text]) => wordsOf(text).at(-1) ?? ''),
  dir: eachWord((word) => directoryOf(word) || './'),
  notdir: eachWord(fileOf),
  suffix: eachWord((word) => SUFFIX.exec(word)?.[0] ?? []),
  basename: eachWord((word) => word.replace(SUFFIX, '')),
  addsuffix: takes(2, ([suffix, text]) =>
    wordsOf(text)
      .map((word) => word + suffix)
      .join(' '),
  ),
  addprefix: takes(2, ([prefix, text]) =>
    wordsOf(text)
      .map((word) => prefix + word)
      .join(' '),
  ),
  join: takes(2, (args) => {
    const [left, right] = args.map(wordsOf);
    return Array.from(
      { length: Math.max(left.length, right.length) },
      (_, i) => (left[i] ?? '') + (right[i] ?? ''),
    ).join(' ');
  }),
  wildcard: eachWord((word, { proc }) =>
    wildcard(
      proc.fs,
      word.replace(/^~(?=\/|$)/, () => proc.env.get('HOME') ?? '~'),
    ),
  ),
  abspath: eachWord((word, { proc }) => resolvePath(proc.fs.getcwd(), word)),
  realpath: eachWord((word, { proc }) => (timeOf(proc.fs, word) === undefined ? [] : proc.fs.realpath(word))),
  value: takes(1, ([name], _, scope) => lookUp(scope, name)?.variable.value ?? ''),
  origin: takes(1, ([name], _, scope) => lookUp(scope, name)?.variable.origin ?? 'undefined'),
  flavor: takes(1, ([name], _, scope) => {
    const found = lookUp(scope, name);
    if (!found) return 'undefined';
    return found.variable.simple ? 'simple' : 'recursive';
  }),
  shell: takes(1, ([command], make, scope) => make.capture(command, scope)),
  error: takes(1, ([text], make) => {
    throw make.stop(text);
  }),
  warning: takes(1, ([text], make) => {
    make.warn(text);
    return '';
  }),
  info: takes(1, ([text], make) => {
    make.proc.stdout.print(`${text}\n`);
    return '';
  }),
  eval: takes(1, function* ([text], make, scope) {
    yield* make.evaluate(text, scope);
    return '';
  }),
  if: lazy(2, 3, function* ([condition, yes, no = ''], make, scope) {
    return yield* make.expand((yield* make.expand(condition.trim(), scope)) ? yes : no, scope);
  }),
  or: lazy(1, Infinity, function* (args, make, scope) {
    let value = '';
    for (const argument of args) value ||= yield* make.expand(argument.trim(), scope);
    return value;
  }),
  and: lazy(1, Infinity, function* (args, make, scope) {
    let value = 'true';
    for (const argument of args) value &&= yield* make.expand(argument.trim(), scope);
    return value;
  }),
  foreach: lazy(3, 3, function* ([variable, list, body], make, scope) {
    const name = (yield* make.expand(variable, scope)).trim();
    let result = '';
    for (const word of wordsOf(yield* make.expand(list, scope))) {
      result += ` ${yield* make.expand(body, bind(scope, [[name, word]]))}`;
      checkStringLength(make.proc.limits, result.length);
    }
    return result.slice(1);
  }),
  call: {
    least: 1,
    most: Infinity,
    *run([spaced, ...args], make, scope) {
      const name = spaced.trim();
      if (isFunction(name)) return yield* apply(make, name, args, scope);
      const variable = lookUp(scope, name)?.variable;
      if (!variable || variable.simple || variable.appends) return yield* make.valueOf(name, scope);
      // The further arguments of an outer call must not show through.
      while (lookUp(scope, String(args.length + 1))) args.push('');
      return yield* make.expand(
        variable.value,
        bind(
          scope,
          [name, ...args].map((value, i) => [String(i), value]),
        ),
      );
    },
  },
  file: {
    least: 1,
    most: 2,
    *run([operation, text], make) {
      const { proc } = make;
      const [, mode, path] = /^(>>|>|<)\s*(\S.*?)\s*$/.exec(operation) ?? [];
      if (!mode) throw make.stop(`file: invalid file operation: ${operation}`);
      try {
        if (mode === '<') return proc.fs.find(path) ? (yield* readText(proc, path)).replace(/\n$/, '') : '';
        const data = text === undefined || text.endsWith('\n') ? (text ?? '') : `${text}\n`;
        if (mode === '>') proc.fs.writeFile(path, data);
        else proc.fs.appendFile(path, data);
        return '';
      } catch (error) {
        throw make.stop(`open: ${path}: ${asSystemError(error).message}`);
      }
    },
  },
};

const isFunction = (name: string): boolean => Object.hasOwn(FUNCTIONS, name);

/** Splits at the commas that lie in no bracket of the given kind. */
export function splitArguments(text: string, bracket: string, most: number): string[] {
  const args: string[] = [];
  let from = 0;
  for (let at = 0, depth = 0; at < text.length && args.length < most - 1; at++) {
    if (text[at] === bracket) depth++;
    else if (text[at] === (bracket === '(' ? ')' : '}')) depth--;
    else if (text[at] === ',' && depth === 0) {
      args.push(text.slice(from, at));
      from = at + 1;
    }
  }
  return [...args, text.slice(from)];
}

function* apply(make: MakeContext, name: string, args: string[], scope: VariableScope): Task<string> {
  const { least, run } = FUNCTIONS[name];
  if (args.length < least) throw make.stop(`insufficient number of arguments (${args.length}) to function '${name}'`);
  const result = run(args, make, scope);
  return typeof result === 'string' ? result : yield* result;
}

function* callFunction(
  make: MakeContext,
  name: string,
  text: string,
  bracket: string,
  scope: VariableScope,
): Task<string> {
  const { most, lazy: isLazy } = FUNCTIONS[name];
  const args = splitArguments(text, bracket, most);
  if (!isLazy) for (const [i, argument] of args.entries()) args[i] = yield* make.expand(argument, scope);
  return yield* apply(make, name, args, scope);
}

export const MAKE_FUNCTIONS: MakeFunctions = { has: isFunction, call: callFunction };
