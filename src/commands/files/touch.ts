import { asSystemError } from '../../fs/errors.ts';
import { type Inode, pathOfLink, permits, USER_ID, WRITE } from '../../fs/inode.ts';
import { setTimes, timeOf } from '../../fs/times.ts';
import { CommandError, defineCommand, type Process, UsageError } from '../../kernel/index.ts';
import { type Instant, instantAt } from '../../text/dates/index.ts';
import { parseDate, parseTimestamp } from '../../text/dates/parse.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { statReference } from './reference.ts';

export const touch = defineCommand({
  name: 'touch',
  summary: "Set files' times, to now by default, and make those that are missing.",
  usage: '[OPTION]... FILE...',
  options: {
    access: { short: 'a', long: false, help: 'set only the time of access' },
    noCreate: { short: 'c', help: 'make no files' },
    date: { short: 'd', value: 'DATE', help: 'use this time, written as for date -d' },
    force: { short: 'f', long: false, help: 'changes nothing' },
    noDereference: { short: 'h', help: "set a symbolic link's own times" },
    modification: { short: 'm', long: false, help: 'set only the time of modification' },
    reference: { short: 'r', value: 'FILE', help: "use this file's times" },
    stamp: { short: 't', long: false, value: 'STAMP', help: 'use [[CC]YY]MMDDhhmm[.ss]' },
    time: { value: 'WORD', choices: ['atime', 'access', 'use', 'mtime', 'modify'], help: 'set only this time' },
  },
  deviations: ['Times keep their nanoseconds only until the files are saved or restored.'],
  *run(proc, flags, operands) {
    const { fs } = proc;
    const { date, stamp, reference, time, noCreate } = flags;
    if (stamp !== undefined && (date ?? reference) !== undefined)
      throw new UsageError('cannot specify times from more than one source');
    const follow = !flags.noDereference;
    const model = reference === undefined ? undefined : statReference(proc, reference, follow);
    const [atime, mtime] = chooseTimes(proc, date, stamp, model);
    if (operands.length === 0) throw new UsageError('missing file operand');
    const access = flags.access || (time !== undefined && time[0] !== 'm');
    const modification = flags.modification || time?.[0] === 'm';

    for (const operand of operands) {
      const link = operand === '-' ? proc.stdout.file.inode.links[0] : undefined;
      if (operand === '-' && !link) continue;
      const path = link ? pathOfLink(link) : operand;
      const creates = follow && !noCreate;
      try {
        const inode =
          fs.find(path, follow) ??
          (creates ? fs.openInode(path, { write: true, create: true }) : fs.stat(path, follow));
        // Whoever may write to a file may set it to now. The system's own files keep their times.
        if (inode.uid !== USER_ID && !mtime) {
          if (!permits(inode, WRITE)) proc.fail(`cannot touch ${quoteName(operand)}: Permission denied`);
          continue;
        }
        const now = instantAt(fs.tree.now());
        setTimes(
          fs,
          path,
          access || !modification ? (atime ?? now) : undefined,
          modification || !access ? (mtime ?? now) : undefined,
          follow,
        );
      } catch (error) {
        const { code, message } = asSystemError(error);
        const what = creates && code !== 'EPERM' && code !== 'EISDIR' ? 'cannot touch' : 'setting times of';
        if (!noCreate || code !== 'ENOENT')
          proc.fail(`${what} ${quoteName(operand)}: ${code === 'EISDIR' ? 'No such file or directory' : message}`);
      }
      if (proc.due(2)) yield;
    }
  },
});

/** The times of access and modification; none stands for now. */
function chooseTimes(proc: Process, date?: string, stamp?: string, model?: Inode): (Instant | undefined)[] {
  const timeZone = proc.env.get('TZ');
  return (['atimeMs', 'mtimeMs'] as const).map((field) => {
    const base = model && timeOf(model, field);
    const text = stamp ?? date;
    if (text === undefined) return base;
    const instant =
      stamp === undefined
        ? parseDate(text, timeZone, base ?? instantAt(proc.fs.tree.now()))
        : parseTimestamp(text, timeZone);
    if (!instant) throw new CommandError(`invalid date format ${quoteArgument(text)}`);
    return instant;
  });
}
