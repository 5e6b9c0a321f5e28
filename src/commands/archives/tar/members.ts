import { withoutTrailingSlashes } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import type { TarMember } from '../../shared/archives/tar-format.ts';
import type { TarReader } from '../../shared/archives/tar-reader.ts';
import type { TarJob } from './job.ts';

/** Calls `use` for the members that the command line chooses, each with the directory that it belongs in. */
export function* forEachChosen(
  job: TarJob,
  reader: TarReader,
  use: (member: TarMember, directory: string) => Task,
): Task {
  const { proc, selection } = job;
  const { operands, wanted } = selection;
  const unmatched = new Set(operands);
  for (let member = yield* reader.next(); member; member = yield* reader.next()) {
    const name = withoutTrailingSlashes(member.name);
    const matching = wanted.matching(name).map((index) => operands[index]);
    for (const operand of matching) unmatched.delete(operand);
    const chooser = operands.length > 0 ? matching[0] : selection;
    if (chooser && !selection.excludes(name)) yield* use(member, chooser.directory);
    if (proc.due(wanted.cost)) yield;
  }
  for (const { name } of unmatched) {
    if (/[*?[]/.test(name) && !job.flags.wildcards) proc.warn('Use --wildcards to enable pattern matching');
    proc.fail(`${name}: Not found in archive`);
  }
}

/** The name that a member, or a hard link's target, gets on disk. It is empty where too much is stripped. */
export function localName(job: TarJob, stored: string, scope: 'r' | 'h'): string {
  const relative = job.relativeName(stored, scope === 'r' ? 'member names' : 'hard link targets');
  const { stripComponents } = job.flags;
  const stripped = stripComponents > 0 ? relative.split(/\/+/).slice(stripComponents).join('/') : relative;
  return stripped && job.transform(stripped, scope);
}
