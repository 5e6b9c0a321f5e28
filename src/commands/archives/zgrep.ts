import { defineCommand, UsageError } from '../../kernel/index.ts';
import { readThrough } from '../shared/compression/filter.ts';

/** grep's options that end where their value should start. */
const WANTS_VALUE =
  /^-[^-ABCDdefm]*[ABCDdefm]$|^--(regexp|file|max-count|(after-|before-)?context|label|binary-files)$/;
const GIVES_PATTERN = /^-[^-ABCDdm]*?[ef]|^--(regexp|file)(=|$)/;

export const zgrep = defineCommand({
  name: 'zgrep',
  summary: 'Search files with grep, decompressing those that are compressed.',
  usage: "[GREP'S OPTION]... PATTERN [FILE]...",
  missing: ['-d', '-r', '-R', '--include', '--exclude'],
  raw: true,
  failureStatus: 2,
  *run(proc, _options, args) {
    const options: string[] = [];
    const paths: string[] = [];
    let hasPattern = false;
    for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
      if (arg === '--') paths.push(...args.splice(0));
      else if (!/^-./.test(arg)) paths.push(arg);
      else if (/^-[^-ABCefm]*?[drR]|^--(recursive|include|exclude|directories)/.test(arg))
        throw new UsageError(`${arg}: option not supported`);
      else {
        options.push(arg, ...(WANTS_VALUE.test(arg) ? args.splice(0, 1) : []));
        hasPattern ||= GIVES_PATTERN.test(arg);
      }
    }
    if (!hasPattern && paths.length === 0) throw new UsageError('missing pattern');
    if (!hasPattern) options.push('-e', ...paths.splice(0, 1));
    let found = false;
    for (const path of paths.length > 0 ? paths : ['-']) {
      const { child, file } = readThrough(proc, ['gzip', '-cdfq', '--', path]);
      const naming = [...(paths.length > 1 ? ['-H'] : []), ...(path === '-' ? [] : [`--label=${path}`])];
      const grep = proc.spawn(['grep', ...naming, ...options], { stdin: file });
      proc.disown(file);
      const status = yield* proc.wait(grep);
      found ||= status === 0;
      if ((yield* proc.wait(child)) === 1 || status > 1) proc.failed = true;
    }
    if (proc.failed) return 2;
    return found ? 0 : 1;
  },
});
