import { SystemError } from '../../fs/errors.ts';

export interface SourceEntry {
  readonly type: 'file' | 'directory' | 'symlink';
  readonly size: number;
  readonly mode: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly target?: string;
  /** A text that changes whenever the file or link does. It is `directory` for every directory. */
  readonly stamp: string;
  /** The stamp cannot be relied on, so nothing that was read is kept from one call to the next. */
  readonly isUnstable?: boolean;
  /** The content, where the platform has it as a Blob. */
  readonly blob?: Blob;
}

export type SourceListing = ReadonlyMap<string, SourceEntry>;

/**
 * Where a mount's files come from. Paths are relative to the source, and `''` is its top. What `list` or `read` throws
 * reaches a program as EIO with the error's message, unless it is a `SystemError`.
 */
export interface MountSource {
  /** Whether the source keeps modes, links and change times. */
  readonly isPosix: boolean;
  /** Whether `read` gives a promise. */
  readonly answersLater: boolean;
  /**
   * Only a source that cannot list without waiting has this. It fetches what `list` will give: everywhere, or at least
   * on the way to `paths`. It is called before each call of the sandbox's, never twice at once. It must not reject, but
   * keep a failure for `list` to throw.
   */
  refresh?(paths?: readonly string[]): Promise<void>;
  /** Gives `undefined` where there is no such directory. It never lists through a link. */
  list(directory: string): SourceListing | undefined;
  /**
   * Gives the bytes from `start` to `end`, or the whole file, in an array that the caller may keep. `entry` comes from
   * `list`. A source that can tell must give that version of the file, or throw.
   */
  read(path: string, entry: SourceEntry, start: number, end: number): Uint8Array | Promise<Uint8Array>;
  /** It is missing where changes cannot be written back. */
  readonly writer: SourceWriter | undefined;
  /** The mount table calls this when the mount ends or could not be made. */
  close?(): void;
}

/**
 * Changes a source during a write-back, one call at a time and parents first. No method follows a link, and one that is
 * cut off leaves either the old or the new entry whole. `Obstructed` makes the path a conflict, and any other error a
 * failure. Either way, the write-back goes on with the next path.
 */
export interface SourceWriter {
  /** What is at a path now, if anything. It throws `Obstructed` where a link or a file is in the place of a directory above it. */
  stat(path: string): Promise<SourceEntry | undefined>;
  /** Makes or replaces a file. A source that is not POSIX ignores `facts`. */
  writeFile(path: string, blocks: readonly Uint8Array[], facts: { mode: number; mtimeMs: number }): Promise<void>;
  makeDirectory(path: string, mode: number): Promise<void>;
  /** Without this, writing a link back fails. */
  makeLink?(path: string, target: string): Promise<void>;
  /** Without this, a change of mode is dropped. */
  setMode?(path: string, mode: number): Promise<void>;
  /** Gives false for a directory that is not empty, and leaves it. */
  remove(path: string, type: SourceEntry['type']): Promise<boolean>;
}

/** The source does not have at a path what the sandbox's change was made on. */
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
