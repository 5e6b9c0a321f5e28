import type { Inode } from '../../fs/inode.ts';
import { removeVisited } from '../../fs/walk.ts';
import { attempt, CommandError, insist, type Output, type Task } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import { execute } from './execute.ts';
import type { FindRun, Primary } from './find-run.ts';
import { compileFormat, listingFormat, type VisitFormatter } from './format.ts';

/** Actions that name the same file write through the same output. */
const outputsOf = new WeakMap<FindRun, Map<Inode, Output>>();

function* takeOutput(search: FindRun, name: string): Task<Output> {
  const { proc } = search;
  const path = search.take(name);
  if (path === '/dev/stdout') return proc.stdout;
  const outputs = outputsOf.get(search) ?? new Map<Inode, Output>();
  outputsOf.set(search, outputs);
  const opened = yield* insist(quoteArgument(path), proc.create(path));
  const output = outputs.get(opened.file.inode) ?? opened;
  outputs.set(output.file.inode, output);
  return output;
}

/** With an `f` before its name, such an action writes to a file. */
const printer = (takeFormat: (search: FindRun, name: string) => VisitFormatter): Primary =>
  function* (search, name) {
    const output = name.startsWith('-f') ? yield* takeOutput(search, name) : search.proc.stdout;
    const format = takeFormat(search, name);
    return (visit) => {
      output.print(format(visit));
      return true;
    };
  };

const print = printer(
  () =>
    ({ path }) =>
      `${path}\n`,
);
const print0 = printer(
  () =>
    ({ path }) =>
      `${path}\0`,
);
const printf = printer((search, name) => compileFormat(search.proc, search.take(name)));
const list = printer(({ proc }) => listingFormat(proc));

export const ACTIONS: Record<string, Primary> = {
  '-print': print,
  '-fprint': print,
  '-print0': print0,
  '-fprint0': print0,
  '-printf': printf,
  '-fprintf': printf,
  '-ls': list,
  '-fls': list,
  '-exec': execute,
  '-execdir': execute,
  '-ok': execute,
  '-okdir': execute,
  '-delete'(search) {
    const { proc, args } = search;
    if (args.includes('-prune') && !args.includes('-depth')) {
      throw new CommandError(
        '-delete turns on -depth, under which -prune does nothing. To go on all the same, give -depth.',
      );
    }
    search.depthFirst = true;
    return (visit) =>
      visit.path === '.' ||
      attempt(
        proc,
        () => `cannot delete ${quoteArgument(visit.path)}`,
        () => removeVisited(proc.fs, visit),
      );
  },
  '-prune': () => (visit) => {
    visit.skip = true;
    return true;
  },
  '-quit': (search) => () => {
    search.hasQuit = true;
    return true;
  },
};
