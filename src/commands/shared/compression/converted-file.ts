import { copyTimes } from '../../../fs/times.ts';
import type { Input, Process, Task } from '../../../kernel/index.ts';
import type { ByteSink } from './streams.ts';

interface Conversion<Result> {
  /** The open file that is being compressed or expanded. The caller closes it. */
  readonly source: Input;
  /** The file to write. One that exists is replaced, so the caller must have checked that this is wanted. */
  readonly target: string;
  readonly removesSource: boolean;
  /** Writes the new content to the sink. */
  convert(sink: ByteSink): Task<Result>;
}

/**
 * Writes a file's compressed or expanded form, with the mode and times of the original. If that fails or the process
 * is killed, the source and any old target stay as they were, and no part of the new file is left.
 */
export function* writeConvertedFile<Result>(
  proc: Process,
  { source, target, removesSource, convert }: Conversion<Result>,
): Task<Result> {
  const { fs } = proc;
  const { inode } = source.file;
  const written = fs.find(target, false) ? `${target}.${proc.pid}.part` : target;
  const output = yield* proc.create(written);
  let result: Result;
  let isInPlace = false;
  try {
    result = yield* convert((bytes) => output.write(bytes));
    output.close();
    if (written !== target) fs.rename(written, target);
    isInPlace = true;
  } finally {
    if (!isInPlace) {
      fs.unlink(written);
      proc.disown(output.file);
    }
  }
  if (inode.type === 'file') {
    fs.chmod(target, inode.mode);
    copyTimes(fs, inode, target);
  }
  if (removesSource) fs.unlink(source.name);
  return result;
}
