import { defineCommand, type Task, UsageError } from '../../../kernel/index.ts';
import type { TarReader } from '../../shared/archives/tar-reader.ts';
import { compareAll } from './compare.ts';
import { appendToArchive, deleteFromArchive } from './edit.ts';
import { extractAll } from './extract.ts';
import { TarJob } from './job.ts';
import { forEachChosen, localName } from './members.ts';
import { fromOldStyle, MISSING, options } from './options.ts';
import { readSelection } from './selection.ts';
import { Storer } from './store.ts';
import { readArchive, writeArchive } from './streams.ts';
import { compileTransform } from './transform.ts';

const OPERATIONS = ['create', 'extract', 'list', 'append', 'update', 'compare', 'delete', 'concatenate'] as const;

export const tar = defineCommand({
  name: 'tar',
  summary: 'Make, list and unpack archives.',
  usage: '-c|-x|-t|-r|-u|-d|-A|--delete [OPTION]... [FILE]...',
  options,
  deviations: ['Even with -P, or by way of a symbolic link, no member is unpacked outside the target directory.'],
  missing: MISSING,
  rewrite: fromOldStyle,
  failureStatus: 2,
  *run(proc, flags, names, given) {
    const chosen = OPERATIONS.filter((operation) => flags[operation]).length;
    if (chosen === 0)
      throw new UsageError("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options");
    if (chosen > 1)
      throw new UsageError("You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option");
    const job = new TarJob(
      proc,
      flags,
      yield* readSelection(proc, names, given),
      yield* compileTransform(proc, flags.transform),
    );

    if (flags.list) yield* readArchive(job, (reader) => listAll(job, reader));
    else if (flags.extract) yield* readArchive(job, (reader) => extractAll(job, reader));
    else if (flags.compare) yield* readArchive(job, (reader) => compareAll(job, reader));
    else yield* flags.delete ? deleteFromArchive(job) : store(job);
    if (proc.failed) proc.warn('Exiting with failure status due to previous errors');
    if (proc.failed) return 2;
    return job.differs ? 1 : 0;
  },
});

const listAll = (job: TarJob, reader: TarReader): Task =>
  forEachChosen(job, reader, function* (member) {
    job.announce(member, job.flags.showTransformedNames ? localName(job, member.name, 'r') : member.name);
  });

function* store(job: TarJob): Task {
  const { proc, flags, selection } = job;
  if (flags.create && selection.operands.length === 0 && flags.filesFrom === undefined) {
    throw new UsageError('Cowardly refusing to create an empty archive');
  }
  const storer = new Storer(job);
  yield* flags.create
    ? writeArchive(job, (output, archive) => storer.storeAll(output, archive))
    : appendToArchive(job, storer);
  storer.removeStored();
  for (const option of selection.operands.length > 0 ? selection.trailing : []) {
    proc.fail(`${option} has no effect: it holds only for the names that follow it`);
  }
}
