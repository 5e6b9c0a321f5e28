import { asSystemError } from '../../fs/errors.ts';
import { isWithin, relativePath } from '../../fs/paths.ts';
import { defineCommand } from '../../kernel/index.ts';
import { quoteIfNeeded } from '../../text/quote.ts';
import { canonicalize, mustExistFor } from '../shared/canonical.ts';

export const realpath = defineCommand({
  name: 'realpath',
  summary: 'Print absolute paths without symbolic links.',
  usage: '[OPTION]... FILE...',
  operands: [1],
  options: {
    canonicalizeExisting: { short: 'e', group: 'mode', help: 'the whole path must exist' },
    canonicalizeMissing: { short: 'm', group: 'mode', help: 'none of the path need exist' },
    logical: { short: 'L', group: 'links', help: 'apply .. before following links' },
    physical: { short: 'P', group: 'links', help: 'follow links as they come, as by default' },
    quiet: { short: 'q', help: 'print no errors' },
    relativeTo: { value: 'DIR', help: 'print the way from DIR' },
    relativeBase: { value: 'DIR', help: 'print relative paths only for files below DIR' },
    strip: { short: 's', long: ['strip', 'no-symlinks'], group: 'links', help: 'do not follow links' },
    zero: { short: 'z', help: 'end each result with NUL' },
  },
  *run(proc, flags, operands) {
    const { fs } = proc;
    const mustExist = mustExistFor(flags);
    const resolve = (path: string): string =>
      canonicalize(fs, flags.logical ? canonicalize(fs, path, mustExist, false) : path, mustExist, !flags.strip);
    const base = flags.relativeBase === undefined ? '/' : resolve(flags.relativeBase);
    const start = flags.relativeTo ?? flags.relativeBase;
    const from = start === undefined ? undefined : resolve(start);
    for (const operand of operands) {
      try {
        const path = resolve(operand);
        const isRelative = from !== undefined && isWithin(base, from) && isWithin(base, path);
        proc.stdout.print((isRelative ? relativePath(from, path) : path) + (flags.zero ? '\0' : '\n'));
      } catch (error) {
        const { message } = asSystemError(error);
        if (!flags.quiet) proc.warn(`${quoteIfNeeded(operand)}: ${message}`);
        proc.failed = true;
      }
      if (proc.due(4)) yield;
    }
  },
});
