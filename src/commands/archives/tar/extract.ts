import { asSystemError, SystemError } from '../../../fs/errors.ts';
import { baseName, isWithin, withoutTrailingSlashes } from '../../../fs/paths.ts';
import { CommandError, type Task } from '../../../kernel/index.ts';
import { type TarMember, TYPES } from '../../shared/archives/tar-format.ts';
import type { TarReader } from '../../shared/archives/tar-reader.ts';
import { Destination } from '../destination.ts';
import { orGiveUp, type TarJob } from './job.ts';
import { forEachChosen, localName } from './members.ts';

export function* extractAll(job: TarJob, reader: TarReader): Task {
  const { proc, flags } = job;
  const destinations = new Map<string, Destination>();
  const top = topLevelOf(job);
  const underTop = (name: string): string => {
    const bare = name.replace(/^(\.\/+)+/, '');
    return top === undefined || name === '' || isWithin(top, withoutTrailingSlashes(bare)) ? name : `${top}/${bare}`;
  };
  try {
    yield* forEachChosen(job, reader, function* (member, directory) {
      const name = underTop(localName(job, member.name, 'r'));
      if (!flags.absoluteNames && /(^|\/)\.\.(\/|$)/.test(member.name))
        return proc.fail(`${member.name}: Member name contains '..'`);
      if (name === '') return;
      job.announce(member, flags.showTransformedNames ? name : member.name);
      if (flags.toStdout) return yield* reader.copyData((bytes) => proc.stdout.write(bytes));
      if (!destinations.has(directory)) orGiveUp(directory, () => proc.fs.stat(`${directory}/.`));
      const destination = destinations.get(directory) ?? new Destination(proc.fs, directory);
      destinations.set(directory, destination);
      const isHardLink = member.type === TYPES.link;
      const linkName = isHardLink
        ? underTop(localName(job, member.linkName, 'h'))
        : job.transform(member.linkName, 's');
      try {
        yield* extract(job, reader, destination, { ...member, name, linkName });
      } catch (error) {
        const making = member.type === TYPES.directory ? 'mkdir' : 'open';
        const verb = isHardLink ? `hard link to ‘${linkName}’` : making;
        proc.fail(`${withoutTrailingSlashes(name)}: Cannot ${verb}: ${asSystemError(error).message}`);
      }
    });
  } finally {
    for (const destination of destinations.values()) destination.finish();
  }
}

function topLevelOf({ flags: { oneTopLevel }, archive }: TarJob): string | undefined {
  if (oneTopLevel !== '') return oneTopLevel;
  const top = /^(.+)\.(tar(\.\w+)?|t[gbx]z2?)$/s.exec(baseName(archive))?.[1];
  if (top === undefined)
    throw new CommandError('Cannot deduce top-level directory name; please set it explicitly with --one-top-level=DIR');
  return top;
}

function* extract({ proc, flags }: TarJob, reader: TarReader, destination: Destination, member: TarMember): Task {
  const { fs } = proc;
  const { type, name } = member;
  const path = destination.locate(name);
  const existing = fs.find(path, false);
  const mode = flags.preservePermissions ? member.mode : member.mode & 0o777 & ~fs.umask;
  const mtimeMs = flags.touch ? undefined : member.mtimeMs;
  const keepsOld = flags.keepOldFiles || flags.skipOldFiles;
  if (
    type === TYPES.directory &&
    existing?.type === 'directory' &&
    (keepsOld || flags.noOverwriteDir || flags.keepNewerFiles)
  )
    return;
  if (existing && flags.skipOldFiles) return;
  if (existing && flags.keepOldFiles) throw new SystemError('EEXIST');
  if (existing && flags.keepNewerFiles && existing.mtimeMs >= member.mtimeMs)
    return proc.warn(`Current ‘${name}’ is newer or same age`);
  if (type === TYPES.directory) return destination.makeDirectory(path, mode, mtimeMs);
  if (type === TYPES.link) {
    const original = destination.locate(member.linkName);
    if (fs.lstat(original) === existing) return;
    destination.clear(path);
    return fs.link(original, path);
  }
  if (type !== TYPES.file && type !== TYPES.symlink && type !== TYPES.fifo) {
    return proc.fail(
      `${name}: Cannot extract ${type === 'S' ? 'a sparse file' : `a member of type '${type}'`}: Operation not supported`,
    );
  }
  destination.clear(path);
  if (type === TYPES.symlink) fs.symlink(member.linkName, path);
  else if (type === TYPES.fifo) fs.mkfifo(path);
  else {
    const output = yield* proc.create(path);
    yield* reader.copyData((bytes) => output.write(bytes));
    output.close();
  }
  if (type !== TYPES.symlink) fs.chmod(path, mode);
  fs.utimes(path, undefined, mtimeMs, false);
}
