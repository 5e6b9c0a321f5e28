import { asSystemError } from '../../fs/errors.ts';
import { EXECUTE, type Inode, READ, WRITE } from '../../fs/inode.ts';
import { parseMode } from '../../fs/modes.ts';
import type { Visit } from '../../fs/walk.ts';
import { loadRegex, prepareForLines } from '../../kernel/command/regex.ts';
import { CommandError, type Task } from '../../kernel/index.ts';
import { compileGlob } from '../../text/glob/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import { RegexSyntaxError, SHORT_TEXT } from '../../text/regex/index.ts';
import { FILE_SYSTEM_TYPE } from '../shared/metadata.ts';
import { findOwner } from '../shared/ownership.ts';
import { always, type FindRun, invalidArgument, type Predicate, type Primary } from './find-run.ts';

export const TYPE_LETTERS = { file: 'f', directory: 'd', symlink: 'l', fifo: 'p', device: 'c' };
const SIZE_UNITS: Record<string, number> = { '': 512, b: 512, c: 1, w: 2, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

/** Reads `N`, `+N` (more than N) or `-N` (less). */
function readComparison(text: string, name: string): (value: number) => boolean {
  if (!/^[-+]?\d+$/.test(text)) throw invalidArgument(text, name);
  const limit = Math.abs(Number(text));
  if (text[0] === '+') return (value) => value > limit;
  if (text[0] === '-') return (value) => value < limit;
  return (value) => value === limit;
}

/** The file that a primary compares with. */
export function takeReference(search: FindRun, name: string): Inode {
  const path = search.take(name);
  const { fs } = search.proc;
  try {
    return (search.follow !== 'none' && fs.find(path)) || fs.lstat(path);
  } catch (error) {
    throw new CommandError(`${quoteArgument(path)}: ${asSystemError(error).message}`);
  }
}

const globTest =
  (textOf: (visit: Visit) => string | undefined): Primary =>
  (search, name) => {
    const glob = compileGlob(search.take(name), { ignoreCase: name.startsWith('-i') });
    return (visit) => {
      const text = textOf(visit);
      return text !== undefined && glob.matches(text);
    };
  };

const numberTest =
  (key: 'ino' | 'nlink' | 'uid' | 'gid'): Primary =>
  (search, name) => {
    const compare = readComparison(search.take(name), name);
    return ({ inode }) => compare(inode[key]);
  };

const ownerTest =
  (key: 'uid' | 'gid', fault: string): Primary =>
  (search, name) => {
    const text = search.take(name);
    const id = findOwner(text);
    if (id === undefined) throw new CommandError(`${quoteArgument(text)} is not the name of ${fault}`);
    return ({ inode }) => inode[key] === id;
  };

const accessTest =
  (rights: number): Primary =>
  ({ proc }) =>
  ({ path }) =>
    proc.fs.allows(path, rights);

function takeTypes(search: FindRun, name: string): (inode: Inode) => boolean {
  const letters = search.take(name).split(',');
  for (const letter of letters) {
    if (!/^[bcdpfls]/.test(letter)) throw new CommandError(`Unknown argument to ${name}: ${letter.slice(0, 1)}`);
    if (letter.length > 1) throw new CommandError(`Must separate multiple arguments to ${name} using: ','`);
  }
  return ({ type }) => letters.includes(TYPE_LETTERS[type]);
}

function* regexTest(search: FindRun, name: string): Task<Predicate> {
  const { proc, dialect } = search;
  const source = search.take(name);
  try {
    const regex = yield* loadRegex(proc, source, {
      dialect,
      ignoreCase: name === '-iregex',
      whole: 'line',
      testOnly: true,
    });
    function* testLong(path: string): Task<boolean> {
      yield* prepareForLines(proc, path, '\0');
      return regex.test(path);
    }
    return ({ path }) => (path.length > SHORT_TEXT ? testLong(path) : regex.test(path));
  } catch (error) {
    if (!(error instanceof RegexSyntaxError)) throw error;
    throw new CommandError(`failed to compile regular expression '${source}': ${error.message}`);
  }
}

const nameTest = globTest(({ name }) => name);
const pathTest = globTest(({ path }) => path);
const linkTest = globTest(({ inode }) => (inode.type === 'symlink' ? inode.target : undefined));
const never: Primary = () => () => false;

export const TESTS: Record<string, Primary> = {
  '-name': nameTest,
  '-iname': nameTest,
  '-path': pathTest,
  '-ipath': pathTest,
  '-wholename': pathTest,
  '-iwholename': pathTest,
  '-lname': linkTest,
  '-ilname': linkTest,
  '-regex': regexTest,
  '-iregex': regexTest,
  '-type'(search, name) {
    const matches = takeTypes(search, name);
    return ({ inode }) => matches(inode);
  },
  '-xtype'(search, name) {
    const matches = takeTypes(search, name);
    return ({ inode, path, depth }) => {
      const wasFollowed = search.follow === 'all' || (search.follow === 'operands' && depth === 0);
      return matches(search.proc.fs.find(path, !wasFollowed) ?? inode);
    };
  },
  '-size'(search, name) {
    const text = search.take(name);
    const letter = /\D?$/.exec(text)?.[0] ?? '';
    if (!(letter in SIZE_UNITS)) throw new CommandError(`invalid -size type \`${letter}'`);
    const compare = readComparison(text.slice(0, text.length - letter.length), name);
    return ({ inode }) => compare(Math.ceil(inode.size / SIZE_UNITS[letter]));
  },
  '-empty':
    () =>
    ({ inode }) =>
      inode.type === 'directory' ? inode.entries.size === 0 : inode.type === 'file' && inode.size === 0,
  '-perm'(search, name) {
    const text = search.take(name);
    const change = /^\+\d/.test(text) ? undefined : parseMode(text.replace(/^[-/]/, ''));
    if (!change) throw new CommandError(`invalid mode ${quoteArgument(text)}`);
    return ({ inode: { mode, type } }) => {
      const bits = change(0, type === 'directory', 0);
      if (text[0] === '-') return (mode & bits) === bits;
      if (text[0] === '/') return bits === 0 || (mode & bits) > 0;
      return mode === bits;
    };
  },
  '-readable': accessTest(READ),
  '-writable': accessTest(WRITE),
  '-executable': accessTest(EXECUTE),
  '-user': ownerTest('uid', 'a known user'),
  '-group': ownerTest('gid', 'an existing group'),
  '-uid': numberTest('uid'),
  '-gid': numberTest('gid'),
  '-nouser': never,
  '-nogroup': never,
  '-inum': numberTest('ino'),
  '-links': numberTest('nlink'),
  '-samefile'(search, name) {
    const reference = takeReference(search, name);
    return ({ inode }) => inode === reference;
  },
  '-fstype'(search, name) {
    const matches = search.take(name) === FILE_SYSTEM_TYPE;
    return () => matches;
  },
  '-true': () => always,
  '-false': never,
};
