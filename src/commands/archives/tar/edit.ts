// The operations that change an archive in place, which must not be compressed.
import { CommandError, Input, loadContents, Output, RegularFile, type Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { TarReader } from '../../shared/archives/tar-reader.ts';
import { isGzip } from '../../shared/compression/gzip-format.ts';
import { peek } from '../../shared/compression/streams.ts';
import { fatal, type TarJob } from './job.ts';
import { forEachChosen } from './members.ts';
import type { Storer } from './store.ts';
import { chosenCompressor, endAfter, open, readChecked } from './streams.ts';

function* openInPlace(job: TarJob): Task<{ file: RegularFile; reader: TarReader }> {
  const { proc, archive } = job;
  if (archive === '-') throw new CommandError("Options '-Aru' and '--delete' are incompatible with '-f -'");
  const { file } = yield* open(archive, proc.create(archive, { read: true, write: true, create: !job.flags.delete }));
  if (!(file instanceof RegularFile)) throw fatal(`${archive}: Cannot seek: Illegal seek`);
  const input = new Input(proc, file, archive);
  if (chosenCompressor(job) || isGzip(yield* peek(input, 2))) throw fatal('Cannot update compressed archives');
  return { file, reader: new TarReader(input, job.flags.ignoreZeros) };
}

/** Reads the archive to its end, and returns each member's time. Returns nothing where it is damaged. */
function* readTimes({ proc }: TarJob, reader: TarReader): Task<Map<string, number> | undefined> {
  const times = new Map<string, number>();
  function* readAll(): Task {
    for (let member = yield* reader.next(); member; member = yield* reader.next())
      times.set(member.name, member.mtimeMs);
  }
  yield* readChecked(proc, readAll());
  return proc.failed ? undefined : times;
}

export function* appendToArchive(job: TarJob, storer: Storer): Task {
  const { proc, flags } = job;
  const { file, reader } = yield* openInPlace(job);
  const times = yield* readTimes(job, reader);
  if (!times) return;
  file.position = reader.start;
  const output = new Output(proc, file);
  if (!flags.concatenate) yield* storer.storeAll(output, file.inode, flags.update ? times : undefined);
  for (const { name } of flags.concatenate ? job.selection.operands : []) {
    yield* loadContents(proc, name);
    const other = new TarReader(yield* open(name, proc.open(name)), false);
    if (yield* readTimes(job, other)) yield* output.write(proc.fs.readFile(name).subarray(0, other.start));
  }
  yield* output.write(endAfter(job, file.position));
}

export function* deleteFromArchive(job: TarJob): Task {
  const { proc, archive } = job;
  const { file, reader } = yield* openInPlace(job);
  if (job.selection.operands.length === 0) return;
  proc.reserve(2 * file.node.size);
  const bytes = file.node.content.bytes();
  const kept: Uint8Array[] = [];
  let from = 0;
  function* cutOut(): Task {
    yield* forEachChosen(job, reader, function* () {
      kept.push(bytes.subarray(from, reader.start));
      from = reader.end;
    });
    const members = concatBytes([...kept, bytes.subarray(from, reader.start)]);
    proc.fs.writeFile(archive, concatBytes([members, endAfter(job, members.length)]));
  }
  yield* readChecked(proc, cutOut());
}
