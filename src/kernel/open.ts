import { SystemError } from '../fs/errors.ts';
import type { Files, OpenOptions } from '../fs/files.ts';
import type { FileNode, Inode } from '../fs/inode.ts';
import { withContents } from './contents.ts';
import { Device, DRIVERS } from './devices.ts';
import { namelessStreams, OpenDirectory, type OpenFile, RegularFile } from './open-file.ts';
import { Pipe, PipeEnd } from './pipe.ts';
import { PARK, type Sleeper, type Step, type Task } from './task.ts';

export const FOR_READING: OpenOptions = { read: true };
export const FOR_WRITING: OpenOptions = { write: true, create: true, truncate: true };
export const FOR_APPENDING: OpenOptions = { write: true, create: true, append: true };

/** What opening a file needs of a process. */
export interface Opener extends Sleeper {
  readonly fs: Files;
  readonly call: { readonly terminal: OpenFile | undefined };
}

const fifoPipes = new WeakMap<Inode, Pipe>();

/**
 * Opens a path, or throws `SystemError`. It has to wait only for a FIFO or a mounted file. The caller must `retain` or
 * `adopt` the result.
 */
export function openFile(proc: Opener, path: string, options: OpenOptions): Step<OpenFile> {
  const inode = proc.fs.openInode(path, options);
  if (inode.type === 'file' && options.write && inode.content.unread?.mayWait) return openToEdit(proc, inode, options);
  if (inode.type === 'file') return new RegularFile(proc.fs.tree, inode, options);
  if (inode.type === 'directory') return new OpenDirectory(inode);
  const stream = namelessStreams.get(inode);
  if (stream) return stream;
  if (inode.type === 'fifo') return openFifo(proc, inode, options);
  const driver = DRIVERS.get(inode.links[0].name);
  if (driver) return new Device(inode, driver);
  if (!proc.call.terminal) throw new SystemError('ENXIO', path);
  return proc.call.terminal;
}

/** Loads a mounted file's content before opening it for writing, because `write` has no way to wait for it. */
function* openToEdit(proc: Opener, file: FileNode, options: OpenOptions): Task<OpenFile> {
  yield* withContents(proc, () => proc.fs.tree.load(file));
  return new RegularFile(proc.fs.tree, file, options);
}

function* openFifo(proc: Opener, inode: Inode, { read = false, write = false, noWait }: OpenOptions): Task<OpenFile> {
  const pipe = fifoPipes.get(inode) ?? new Pipe();
  fifoPipes.set(inode, pipe);
  if (noWait && !read && pipe.readers === 0) throw new SystemError('ENXIO');
  const end = new PipeEnd(pipe, read, write, inode);
  if (noWait) return end;
  let met = false;
  try {
    for (const { opened } = pipe; pipe.opened === opened && (pipe.readers === 0 || pipe.writers === 0); yield PARK) {
      pipe.changed.add(proc);
    }
    met = true;
    return end;
  } finally {
    if (!met) end.retain().release();
  }
}
