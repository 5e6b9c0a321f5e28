import type { Inode } from './inode.ts';

/** Computes new permission bits from the present ones. */
export type ModeChange = (mode: number, isDirectory: boolean, umask: number) => number;

const WHO_BITS: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 };
const RIGHT_BITS: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 };
const SET_ID = 0o6000;

const union = (letters: string, bits: Record<string, number>): number =>
  [...letters].reduce((sum, letter) => sum | (bits[letter] ?? 0), 0);

/** Reads a mode as chmod does: `644` or `u+x,go-w`. */
export function parseMode(text: string): ModeChange | undefined {
  if (/^[0-7]+$/.test(text)) {
    const bits = Number.parseInt(text, 8);
    if (bits > 0o7777) return undefined;
    // A directory keeps its set-id bits unless five digits ask otherwise.
    return (mode, isDirectory) => (isDirectory && text.length < 5 ? bits | (mode & SET_ID) : bits);
  }
  const changes: ModeChange[] = [];
  for (const clause of text.split(',')) {
    const match = /^([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))+)$|^()([-+=]0*[0-7]{1,4})$/.exec(clause);
    if (!match) return undefined;
    for (const action of (match[2] ?? match[4]).split(/(?=[-+=])/)) {
      changes.push(symbolicChange(union(match[1] ?? '', WHO_BITS), action[0], action.slice(1)));
    }
  }
  return (mode, isDirectory, umask) => changes.reduce((bits, change) => change(bits, isDirectory, umask), mode);
}

function symbolicChange(who: number, operator: string, rights: string): ModeChange {
  const isOctal = /^\d/.test(rights);
  return (mode, isDirectory, umask) => {
    let bits = isOctal ? Number.parseInt(rights, 8) : union(rights, RIGHT_BITS);
    if (/^[ugo]$/.test(rights)) bits = ((mode >> (3 * 'ogu'.indexOf(rights))) & 7) * 0o111;
    if (rights.includes('X') && (isDirectory || mode & 0o111)) bits |= 0o111;
    if (!isOctal) bits &= who || ~umask;
    if (operator === '+') return mode | bits;
    if (operator === '-') return mode & ~bits;
    const kept = isDirectory && !isOctal && !rights.includes('s') ? SET_ID : 0;
    return (mode & (~(who || 0o7777) | kept)) | bits;
  };
}

/** The bits that Unix keeps above the permissions. */
export const TYPE_BITS = { file: 0o100000, directory: 0o40000, symlink: 0o120000, fifo: 0o10000, device: 0o20000 };

const TYPE_LETTERS = { file: '-', directory: 'd', symlink: 'l', fifo: 'p', device: 'c' };

/** A mode as `ls -l` shows it: `drwxr-xr-x`. */
export function formatMode({ type, mode }: Pick<Inode, 'type' | 'mode'>): string {
  const triple = (shift: number, special: number, letters: string): string => {
    const bits = mode >> shift;
    return (bits & 4 ? 'r' : '-') + (bits & 2 ? 'w' : '-') + (mode & special ? letters : '-x')[bits & 1];
  };
  return TYPE_LETTERS[type] + triple(6, 0o4000, 'Ss') + triple(3, 0o2000, 'Ss') + triple(0, 0o1000, 'Tt');
}

const TYPE_NAMES = {
  file: 'regular file',
  directory: 'directory',
  symlink: 'symbolic link',
  fifo: 'fifo',
  device: 'character special file',
};

export const describeType = ({ type, size }: Inode): string =>
  type === 'file' && size === 0 ? 'regular empty file' : TYPE_NAMES[type];

/** The name of a user or group. */
export const ownerName = (id: number): string => (id === 0 ? 'root' : 'user');
