import { SystemError } from '../../fs/errors.ts';

export interface SourceEntry {
  readonly type: 'file' | 'directory' | 'symlink';
  readonly size: number;
  readonly mode: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly target?: string;
  /** Differs whenever the file or link does. All directories have the same. */
  readonly stamp: string;
  /** The stamp cannot be relied on, so nothing that was read is kept from one call to the next. */
  readonly isUnstable?: boolean;
  /** The content, where the platform has it as a Blob. */
  readonly blob?: Blob;
}

export type Listing = ReadonlyMap<string, SourceEntry>;

/** Where a mount's files come from. Paths are relative to it, and `''` is its top. Any method may throw. */
export interface Source {
  readonly isPosix: boolean;
  /** Whether `read` gives a promise. */
  readonly answersLater: boolean;
  /** For a source that cannot list at once: fetches what `list` will give, everywhere or on the way to some paths. */
  refresh?(paths?: readonly string[]): Promise<void>;
  /** Gives nothing where there is no such directory. It never lists through a link. */
  list(directory: string): Listing | undefined;
  /** Gives the bytes in the range, or the whole file. It throws if the file is no longer as `entry` describes it. */
  read(path: string, entry: SourceEntry, start: number, end: number): Uint8Array | Promise<Uint8Array>;
  readonly writer: SourceWriter | undefined;
  close?(): void;
}

/** None of these follows a link, and each leaves the old or the new entry whole if it is cut off. */
export interface SourceWriter {
  /** What is at a path now. It throws `Obstructed` where a link or a file is in the place of one of its directories. */
  stat(path: string): Promise<SourceEntry | undefined>;
  writeFile(path: string, blocks: readonly Uint8Array[], facts: { mode: number; mtimeMs: number }): Promise<void>;
  makeDirectory(path: string, mode: number): Promise<void>;
  makeLink?(path: string, target: string): Promise<void>;
  setMode?(path: string, mode: number): Promise<void>;
  /** Says whether it could: a directory goes only if it is empty. */
  remove(path: string, type: SourceEntry['type']): Promise<boolean>;
}

export class Obstructed extends Error {}

export const DIRECTORY: SourceEntry = {
  type: 'directory',
  size: 0,
  mode: 0o755,
  mtimeMs: 0,
  ctimeMs: 0,
  stamp: 'directory',
};

/** A write-back that was cut off can leave such a file. No listing shows it. */
export const isTemporaryName = (name: string): boolean => /^\.tabshell-[\da-z]+\.tmp(\.crswap)?$/.test(name);
export const temporaryName = (): string => `.tabshell-${Math.random().toString(36).slice(2)}.tmp`;

export const pathBelow = (directory: string, name: string): string => (directory ? `${directory}/${name}` : name);
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const sourceFailure = (error: unknown): SystemError =>
  error instanceof SystemError ? error : new SystemError('EIO', undefined, `Input/output error (${causeOf(error)})`);
