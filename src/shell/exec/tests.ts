// The tests that `test` and `[[ ]]` share.
import { EXECUTE, type Inode, permits, READ, USER_ID, WRITE } from '../../fs/inode.ts';
import { andThen, type Step } from '../../kernel/task.ts';
import { compareText } from '../../text/characters.ts';
import type { Int } from '../expand/arithmetic/operators.ts';
import { locate, meansAll } from '../expand/locate.ts';
import { variableSubject } from '../expand/subject.ts';
import { SET_OPTIONS } from '../state/options.ts';
import { readPlace } from '../state/places.ts';
import { isAssociative, isReference } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { parseReference } from '../syntax/fragments.ts';

const FILE_TESTS: Record<string, (inode: Inode) => boolean> = {
  a: () => true,
  e: () => true,
  b: () => false,
  S: () => false,
  c: ({ type }) => type === 'device',
  d: ({ type }) => type === 'directory',
  f: ({ type }) => type === 'file',
  p: ({ type }) => type === 'fifo',
  h: ({ type }) => type === 'symlink',
  L: ({ type }) => type === 'symlink',
  s: ({ size }) => size > 0,
  g: ({ mode }) => (mode & 0o2000) > 0,
  u: ({ mode }) => (mode & 0o4000) > 0,
  k: ({ mode }) => (mode & 0o1000) > 0,
  r: (inode) => permits(inode, READ),
  w: (inode) => permits(inode, WRITE),
  x: (inode) => permits(inode, EXECUTE),
  O: ({ uid }) => uid === USER_ID,
  G: ({ gid }) => gid === USER_ID,
  N: ({ mtimeMs, atimeMs }) => mtimeMs > atimeMs,
};

function isSet(sh: ShellState, text: string): Step<boolean> {
  if (/^\d+$/.test(text)) return Number(text) <= sh.args.length;
  const reference = parseReference(text);
  if (reference?.rest !== '') return false;
  const { name, subscript } = reference;
  if (meansAll(subscript) && isAssociative(sh, name))
    return andThen(locate(sh, name, subscript), (place) => readPlace(sh, place) !== undefined);
  return andThen(variableSubject(sh, name, subscript), ({ value }) =>
    typeof value === 'object' ? value.length > 0 : value !== undefined,
  );
}

export function testUnary(sh: ShellState, operator: string, operand: string): Step<boolean> {
  const letter = operator[1];
  switch (letter) {
    case 'n':
      return operand !== '';
    case 'z':
      return operand === '';
    case 'v':
      return isSet(sh, operand);
    case 'R':
      return isReference(sh, operand);
    case 'o':
      return SET_OPTIONS.some((name) => name === operand && sh.options[name]);
    case 't':
      return /^\d+$/.test(operand) && sh.proc.fds.find(Number(operand))?.terminal !== undefined;
    default: {
      const inode = sh.proc.fs.find(operand, letter !== 'h' && letter !== 'L');
      return inode !== undefined && FILE_TESTS[letter](inode);
    }
  }
}

export const NUMBER_TESTS: ReadonlyMap<string, (a: Int, b: Int) => boolean> = new Map([
  ['-eq', (a: Int, b: Int): boolean => a === b],
  ['-ne', (a, b) => a !== b],
  ['-lt', (a, b) => a < b],
  ['-le', (a, b) => a <= b],
  ['-gt', (a, b) => a > b],
  ['-ge', (a, b) => a >= b],
]);

/** The binary tests on texts and files. */
export function testBinary(sh: ShellState, left: string, operator: string, right: string): boolean {
  if (operator.endsWith('=')) return (left === right) === (operator !== '!=');
  if (operator.length === 1) return Math.sign(compareText(left, right)) === (operator === '<' ? -1 : 1);
  const [a, b] = [left, right].map((path) => sh.proc.fs.find(path));
  if (operator === '-ef') return a !== undefined && a === b;
  const [newer, older] = operator === '-nt' ? [a, b] : [b, a];
  return newer !== undefined && (older === undefined || newer.mtimeMs > older.mtimeMs);
}
