import type { Visit } from '../../fs/walk.ts';
import { CommandError, call, LimitError, settle, type Task } from '../../kernel/index.ts';
import { andThen, isTask } from '../../kernel/task.ts';
import { ACTIONS } from './actions.ts';
import type { FindRun, Predicate, Primary } from './find-run.ts';
import { OPTIONS } from './options.ts';
import { TESTS } from './tests.ts';
import { TIME_TESTS } from './time-tests.ts';

const PRIMARIES: ReadonlyMap<string, Primary> = new Map(
  Object.entries({ ...OPTIONS, ...TESTS, ...TIME_TESTS, ...ACTIONS }),
);

const BINARY = [',', '-o', '-or', '-a', '-and'];

/** From the loosest operator to the tightest, each with the result that makes it skip the rest. */
const LEVELS: [words: string[], stopsAt: boolean | undefined][] = [
  [[','], undefined],
  [['-o', '-or'], true],
  [['-a', '-and'], false],
];

/** Compiles the rest of the arguments. */
export function* readExpression(search: FindRun): Task<Predicate> {
  const predicate = yield* readLevel(search, 0, 0);
  if (search.peek() !== undefined) throw new CommandError("you have too many ')'");
  return predicate;
}

function* readLevel(search: FindRun, level: number, depth: number): Task<Predicate> {
  const [words, stopsAt] = LEVELS[level];
  const isTightest = level === LEVELS.length - 1;
  const impliesAnd = (next = search.peek()): boolean =>
    isTightest && next !== undefined && next !== ')' && !BINARY.includes(next);
  const parts: Predicate[] = [];
  do parts.push(yield* isTightest ? readOperand(search, depth) : readLevel(search, level + 1, depth));
  while (search.accept(...words) || impliesAnd());
  return parts.length === 1 ? parts[0] : chain(search, parts, stopsAt);
}

function* readOperand(search: FindRun, depth: number): Task<Predicate> {
  const { proc, args, position } = search;
  if (depth > proc.limits.syntaxDepth) throw new LimitError(proc.limits, 'syntaxDepth');
  const [previous, word] = [args[position - 1], args[position]];
  if (word === undefined) throw new CommandError(`expected an expression after '${previous}'`);
  if (word === ')') {
    const fault =
      previous === '('
        ? 'invalid expression; empty parentheses are not allowed.'
        : `expected an expression between '${previous}' and ')'`;
    throw new CommandError(fault);
  }
  if (BINARY.includes(word)) {
    throw new CommandError(`invalid expression; you have used a binary operator '${word}' with nothing before it.`);
  }
  search.position++;
  if (word === '!' || word === '-not') {
    const negated = yield* call(readOperand(search, depth + 1));
    return (visit) => andThen(negated(visit), (result) => !result);
  }
  if (word === '(') {
    const inner = yield* call(readLevel(search, 0, depth + 1));
    if (search.accept(')')) return inner;
    throw new CommandError("invalid expression; I was expecting to find a ')' somewhere but did not see one.");
  }
  const primary = PRIMARIES.get(word);
  if (primary) {
    search.hasAction ||= word in ACTIONS && word !== '-prune' && word !== '-quit';
    return yield* settle(primary(search, word));
  }
  if (word.startsWith('-')) throw new CommandError(`unknown predicate \`${word}'`);
  const hint = proc.fs.find(word) ? `\nfind: possible unquoted pattern after predicate \`${args[position - 2]}'?` : '';
  throw new CommandError(`paths must precede expression: \`${word}'${hint}`);
}

function chain(search: FindRun, parts: Predicate[], stopsAt: boolean | undefined): Predicate {
  const ends = (result: boolean, index: number): boolean =>
    result === stopsAt || index === parts.length - 1 || search.hasQuit;

  function* finish(visit: Visit, pending: Task<boolean>, from: number): Task<boolean> {
    let result = yield* pending;
    for (let index = from; !ends(result, index); ) result = yield* settle(parts[++index](visit));
    return result;
  }

  return (visit) => {
    for (let index = 0; ; index++) {
      const step = parts[index](visit);
      if (isTask(step)) return finish(visit, step, index);
      if (ends(step, index)) return step;
    }
  };
}
