// Keeps two file systems in step that share no inodes: the sandbox's and an attached runtime's. Changes go by path.
// Both sides run this code. Where both changed a file, the sandbox's version keeps the name and the other is put beside it.
import { equalBytes } from '../text/bytes.ts';

export const SHARED_ROOTS = ['/workspace', '/tmp'];

/** A node_modules that stays in the runtime. The host mounts it, so the sandbox's side has nothing to write for it. */
interface RemoteEntry {
  readonly type: 'remote';
  /** Everything below the directory. The sandbox's side leaves this empty. */
  readonly entries: readonly {
    path: string;
    type: 'file' | 'directory' | 'symlink';
    size: number;
    mode: number;
    mtimeMs: number;
    target?: string;
  }[];
}

export type SharedEntry =
  | { readonly type: 'file'; readonly mode: number; readonly bytes: Uint8Array }
  | { readonly type: 'directory' }
  | { readonly type: 'symlink'; readonly target: string }
  | RemoteEntry;

/** What is at a path now. Without `entry`, the path has been removed. */
export interface PathEdit {
  readonly path: string;
  readonly entry?: SharedEntry;
}

/** A text that changes whenever the entry does. Its first word is the entry's type. */
export type Stamp = 'directory' | `${Exclude<SharedEntry['type'], 'directory'>} ${string}`;

/** The stamps that a side had when the two last agreed. */
export type AgreedStamps = Map<string, Stamp>;

/**
 * One of the two file systems. Paths are absolute paths of the sandbox, and a link at the end of one is never followed.
 * Any method may throw: `exchange` turns that into a notice, and goes on with the next path.
 */
export interface ExchangeSide {
  readonly isSandbox: boolean;
  /** Gives `undefined` for a path that is missing, or of a kind that is not shared, such as a FIFO. */
  stamp(path: string): Stamp | undefined;
  names(directory: string): readonly string[];
  read(path: string): SharedEntry;
  /** Also makes the missing directories above `path`. What is there has been removed first if it is of another type. */
  write(path: string, entry: SharedEntry): void;
  /** Fails for an ordinary directory that is not empty. */
  remove(path: string): void;
  rename(from: string, to: string): void;
}

export interface ExchangeNotice {
  readonly message: string;
  /** True if a path could not be copied, and false for a conflict in which nothing was lost. */
  readonly failed: boolean;
}

export interface ExchangeResult {
  readonly edits: readonly PathEdit[];
  readonly notices: readonly ExchangeNotice[];
}

const typeOf = (stamp: Stamp | undefined): string | undefined => stamp?.split(' ', 1)[0];

/** Takes in the other side's edits, and gives this side's own since they last agreed. */
export function exchange(side: ExchangeSide, agreed: AgreedStamps, incoming: readonly PathEdit[]): ExchangeResult {
  const notices: ExchangeNotice[] = [];
  for (const { path, entry } of incoming) {
    try {
      const message = entry ? applyWrite(side, agreed, path, entry) : applyRemoval(side, agreed, path);
      if (message) notices.push({ message: `${path}: ${message}`, failed: false });
    } catch (error) {
      const place = side.isSandbox ? 'from' : 'to';
      notices.push({ message: `${path}: not copied ${place} WebContainer: ${(error as Error).message}`, failed: true });
    }
  }
  return { edits: collect(side, agreed, notices), notices };
}

function applyRemoval(side: ExchangeSide, agreed: AgreedStamps, path: string): string | undefined {
  const stamp = side.stamp(path);
  const isEdited = stamp !== agreed.get(path) && typeOf(stamp) !== 'remote';
  if (stamp && !isEdited && !(stamp === 'directory' && side.names(path).length > 0)) side.remove(path);
  // A path that is kept no longer counts as agreed, so `collect` sends it back to the other side.
  agreed.delete(path);
  return stamp && isEdited ? 'kept, because one side changed it while the other removed it' : undefined;
}

function applyWrite(side: ExchangeSide, agreed: AgreedStamps, path: string, entry: SharedEntry): string | undefined {
  const stamp = side.stamp(path);
  if (entry.type === 'remote' && !side.isSandbox) {
    // Only the runtime knows the packages. This stamp matches no real one, so `collect` sends its listing back.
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

function isSame(a: SharedEntry, b: SharedEntry): boolean {
  if (a.type === 'file' && b.type === 'file') return equalBytes(a.bytes, b.bytes);
  return a.type === 'symlink' && b.type === 'symlink' ? a.target === b.target : a.type === b.type;
}

/** Removals come first, from the bottom up; then what is new, from the top down. */
function collect(side: ExchangeSide, agreed: AgreedStamps, notices: ExchangeNotice[]): PathEdit[] {
  const gone = new Set(agreed.keys());
  const written: PathEdit[] = [];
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
      // A path that cannot be read must not be reported as removed. The error is not worth a notice if a program has
      // just deleted the path, or has no permission to read it either.
      for (const known of gone) if (known === path || known.startsWith(`${path}/`)) gone.delete(known);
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
