// Keeps two file systems in step that share no inodes: the sandbox's and an attached runtime's. Changes go by path.
// Both sides run this code. Where both changed a file, the sandbox's version keeps the name and the other is put beside it.
import { equalBytes } from '../text/bytes.ts';

export const SHARED_ROOTS = ['/workspace', '/tmp'];

/** A node_modules that stays in the runtime. The host mounts it, so the sandbox's side has nothing to write for it. */
interface RemoteEntry {
  readonly type: 'remote';
  /** All that is in it. The sandbox's side gives none. */
  readonly entries: readonly {
    path: string;
    type: 'file' | 'directory' | 'symlink';
    size: number;
    mode: number;
    mtimeMs: number;
    target?: string;
  }[];
}

export type Entry =
  | { readonly type: 'file'; readonly mode: number; readonly bytes: Uint8Array }
  | { readonly type: 'directory' }
  | { readonly type: 'symlink'; readonly target: string }
  | RemoteEntry;

/** Without an entry, the path is gone. */
export interface Edit {
  readonly path: string;
  readonly entry?: Entry;
}

/** Differs whenever the entry does. */
export type Stamp = 'directory' | `${Exclude<Entry['type'], 'directory'>} ${string}`;

/** The stamps that a side had when the two last agreed. */
export type Agreed = Map<string, Stamp>;

export interface Side {
  readonly isSandbox: boolean;
  /** Nothing for what is missing, or is of a kind that is not shared. */
  stamp(path: string): Stamp | undefined;
  names(directory: string): readonly string[];
  read(path: string): Entry;
  /** Makes missing parents too. */
  write(path: string, entry: Entry): void;
  /** Fails for an ordinary directory that is not empty. */
  remove(path: string): void;
  rename(from: string, to: string): void;
}

export interface Notice {
  readonly message: string;
  /** Something did not get across. */
  readonly failed: boolean;
}

export interface Exchanged {
  readonly edits: readonly Edit[];
  readonly notices: readonly Notice[];
}

const typeOf = (stamp: Stamp | undefined): string | undefined => stamp?.split(' ', 1)[0];

/** Takes in the other side's edits, and gives this side's own since they last agreed. */
export function exchange(side: Side, agreed: Agreed, incoming: readonly Edit[]): Exchanged {
  const notices: Notice[] = [];
  for (const { path, entry } of incoming) {
    try {
      const message = entry ? put(side, agreed, path, entry) : drop(side, agreed, path);
      if (message) notices.push({ message: `${path}: ${message}`, failed: false });
    } catch (error) {
      const place = side.isSandbox ? 'from' : 'to';
      notices.push({ message: `${path}: not copied ${place} WebContainer: ${(error as Error).message}`, failed: true });
    }
  }
  return { edits: collect(side, agreed, notices), notices };
}

function drop(side: Side, agreed: Agreed, path: string): string | undefined {
  const stamp = side.stamp(path);
  const isEdited = stamp !== agreed.get(path) && typeOf(stamp) !== 'remote';
  if (stamp && !isEdited && !(stamp === 'directory' && side.names(path).length > 0)) side.remove(path);
  // What stays is no longer agreed on, and so goes back.
  agreed.delete(path);
  return stamp && isEdited ? 'kept, because one side changed it while the other removed it' : undefined;
}

function put(side: Side, agreed: Agreed, path: string, entry: Entry): string | undefined {
  const stamp = side.stamp(path);
  if (entry.type === 'remote' && !side.isSandbox) {
    // Only the runtime knows what is in it: `collect` sends the truth back.
    agreed.set(path, 'remote unknown');
    return stamp ? undefined : 'removed, because this WebContainer does not have it: install the packages again';
  }
  let message: string | undefined;
  if (stamp && stamp !== agreed.get(path) && !isSame(side.read(path), entry)) {
    let spare = `${path}.webcontainer`;
    for (let n = 2; side.stamp(spare); n++) spare = `${path}.webcontainer${n}`;
    message = `changed both here and in WebContainer, whose version is now ${spare}`;
    if (side.isSandbox) {
      side.write(spare, entry);
      // The other side's version is safe, and this side's will replace it there.
      agreed.delete(path);
      return message;
    }
    side.rename(path, spare);
  } else if (stamp && typeOf(stamp) !== entry.type) side.remove(path);
  side.write(path, entry);
  agreed.set(path, entry.type === 'directory' ? 'directory' : (side.stamp(path) as Stamp));
  return message;
}

function isSame(a: Entry, b: Entry): boolean {
  if (a.type === 'file' && b.type === 'file') return equalBytes(a.bytes, b.bytes);
  return a.type === 'symlink' && b.type === 'symlink' ? a.target === b.target : a.type === b.type;
}

/** Removals come first, from the bottom up; then what is new, from the top down. */
function collect(side: Side, agreed: Agreed, notices: Notice[]): Edit[] {
  const gone = new Set(agreed.keys());
  const written: Edit[] = [];
  const paths = [...SHARED_ROOTS];
  for (const path of paths) {
    try {
      const stamp = side.stamp(path);
      if (!stamp) continue;
      if (stamp === 'directory') for (const name of side.names(path)) paths.push(`${path}/${name}`);
      const before = agreed.get(path);
      if (typeOf(before) === typeOf(stamp)) gone.delete(path);
      if (before === stamp) continue;
      written.push({ path, entry: side.read(path) });
      agreed.set(path, stamp);
    } catch (error) {
      // What cannot be read is not thereby removed. It is no failure where a program has just deleted it, or may
      // not read it either.
      for (const held of gone) if (held === path || held.startsWith(`${path}/`)) gone.delete(held);
      const { code, message } = error as Error & { code?: string };
      if (code !== 'ENOENT' && code !== 'EACCES')
        notices.push({ message: `${path}: not copied: ${message}`, failed: true });
    }
  }
  const rewritten = new Set(written.map(({ path }) => path));
  for (const path of gone) if (!rewritten.has(path)) agreed.delete(path);
  const removals = [...gone].sort((a, b) => b.length - a.length).map((path) => ({ path }));
  return [...removals, ...written];
}
