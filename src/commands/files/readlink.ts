import { asSystemError } from '../../fs/errors.ts';
import { defineCommand } from '../../kernel/index.ts';
import { quoteIfNeeded } from '../../text/quote.ts';
import { canonicalize, mustExistFor } from '../shared/canonical.ts';

export const readlink = defineCommand({
  name: 'readlink',
  summary: 'Print where symbolic links point.',
  usage: '[OPTION]... FILE...',
  operands: [1],
  options: {
    canonicalize: { short: 'f', group: 'mode', help: 'resolve the whole path; its last name need not exist' },
    canonicalizeExisting: { short: 'e', group: 'mode', help: 'resolve the whole path, which must exist' },
    canonicalizeMissing: { short: 'm', group: 'mode', help: 'resolve the whole path; none of it need exist' },
    noNewline: { short: 'n', help: 'print no newline after a single result' },
    quiet: { short: 'qs', long: ['quiet', 'silent'], group: 'errors', help: 'print no errors, as by default' },
    verbose: { short: 'v', group: 'errors', help: 'print errors' },
    zero: { short: 'z', help: 'end each result with NUL' },
  },
  *run(proc, flags, operands) {
    const mustExist = mustExistFor(flags);
    const resolves = flags.canonicalize || mustExist !== 'parents';
    if (flags.noNewline && operands.length > 1) proc.warn('ignoring --no-newline with multiple arguments');
    const lineEnd = flags.zero ? '\0' : '\n';
    const end = flags.noNewline && operands.length === 1 ? '' : lineEnd;
    for (const path of operands) {
      try {
        proc.stdout.print((resolves ? canonicalize(proc.fs, path, mustExist) : proc.fs.readlink(path)) + end);
      } catch (error) {
        const { message } = asSystemError(error);
        if (flags.verbose) proc.warn(`${quoteIfNeeded(path)}: ${message}`);
        proc.failed = true;
      }
      if (proc.due(4)) yield;
    }
  },
});
