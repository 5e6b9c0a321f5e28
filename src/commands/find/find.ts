import { walk } from '../../fs/walk.ts';
import { CommandError, defineCommand, type Task } from '../../kernel/index.ts';
import { isTask } from '../../kernel/task.ts';
import { quoteArgument } from '../../text/quote.ts';
import { followingFor } from '../shared/following.ts';
import { readNameList } from '../shared/name-lists.ts';
import { readExpression } from './expression.ts';
import { always, FindRun, type Predicate } from './find-run.ts';

export const find = defineCommand({
  name: 'find',
  summary: 'Go through directories, and print or act on the files that an expression matches.',
  usage: '[-H|-L|-P] [PATH]... [EXPRESSION]',
  notes: `Operators: ( ) ! -not -a -and -o -or ,
Options: -maxdepth N, -mindepth N, -depth, -follow, -daystart, -regextype TYPE, -files0-from FILE, -xdev
Names: -name -path -wholename -lname PATTERN, -regex REGEX, each also as -iname and so on
Kinds: -type -xtype LETTERS, -empty, -size N[bcwkMG], -perm [-/]MODE, -readable, -writable, -executable
Identity: -user -group NAME, -uid -gid -inum -links N, -samefile FILE, -fstype TYPE, -nouser, -nogroup, -true, -false
Times: -mtime -atime -ctime -mmin -amin -cmin -used N, -newer -anewer -cnewer -newerXY FILE, -newerXt DATE
Actions: -print -print0 -ls, -printf FORMAT, each also as -fprint FILE and so on; -delete, -prune, -quit;
  -exec -execdir -ok -okdir COMMAND ;  and  -exec -execdir COMMAND {} +
N may be +N (more) or -N (less).`,
  deviations: ["A directory's entries come in the order of their names."],
  missing: ['-D', '-context', '-printf %Z'],
  raw: true,
  *run(proc, _options, args) {
    const search = new FindRun(proc, args);
    for (; /^-([HLP]|O\d+)$/.test(search.peek() ?? ''); search.position++) {
      const letter = args[search.position][1];
      if (letter !== 'O') search.follow = followingFor(letter === 'L', letter === 'H');
    }
    search.accept('--');
    let roots: string[] = [];
    while (!/^(-.+|[(!])$/s.test(search.peek() ?? '!')) roots.push(args[search.position++]);
    const predicate = search.peek() === undefined ? always : yield* readExpression(search);
    if (search.rootsFrom !== undefined) {
      if (roots.length > 0) throw new CommandError('file operands cannot be combined with -files0-from');
      roots = yield* readNameList(proc, search.rootsFrom, '\0');
    } else if (roots.length === 0) roots = ['.'];
    for (const root of roots) if (!search.hasQuit) yield* searchTree(search, root, predicate);
    for (const finish of search.finishers) yield* finish();
  },
});

function* searchTree(search: FindRun, root: string, predicate: Predicate): Task {
  const { proc, follow, minDepth, maxDepth, depthFirst, hasAction } = search;
  const visits = walk(proc.fs, root, {
    follow,
    onError: (path, { message }) => proc.fail(`${quoteArgument(path)}: ${message}`),
    onLoop: (path, ancestor) =>
      proc.fail(
        `File system loop detected; ${quoteArgument(path)} is part of the same file system loop as ${quoteArgument(ancestor.path)}.`,
      ),
  });
  for (const visit of visits) {
    visit.skip = visit.depth >= maxDepth;
    const isVisitedTwice = visit.leaving || (visit.inode.type === 'directory' && !visit.skip);
    if (visit.depth >= minDepth && (!isVisitedTwice || visit.leaving === depthFirst)) {
      const step = predicate(visit);
      const matches = isTask(step) ? yield* step : step;
      if (search.hasQuit) return;
      if (matches && !hasAction) proc.stdout.print(`${visit.path}\n`);
    }
    if (proc.due()) yield;
  }
}
