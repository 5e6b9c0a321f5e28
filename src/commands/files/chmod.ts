import { formatMode, parseMode } from '../../fs/modes.ts';
import { defineCommand, UsageError } from '../../kernel/index.ts';
import { quoteArgument, quoteIfNeeded, quoteName } from '../../text/quote.ts';
import { CHANGE_OPTIONS, changeEach, takeSetting } from './change.ts';
import { statReference } from './reference.ts';

const letters = (mode: number): string => formatMode({ type: 'file', mode }).slice(1);
const describe = (mode: number): string => `${mode.toString(8).padStart(4, '0')} (${letters(mode)})`;
const isDashedMode = (argument: string): boolean => /^-[rwxXstugoa0-7,+=]/.test(argument);

export const chmod = defineCommand({
  name: 'chmod',
  summary: "Change files' permissions.",
  usage: '[OPTION]... MODE FILE...',
  options: CHANGE_OPTIONS,
  notes: 'MODE is octal, as 644, or a list of changes, as u+x,go-w.',
  isOperand: isDashedMode,
  *run(proc, flags, operands) {
    const { fs } = proc;
    const dashed = proc.argv.includes('--') ? [] : operands.filter(isDashedMode);
    const files = operands.filter((operand) => !dashed.includes(operand));
    if (dashed.length > 0) files.unshift(dashed.join());
    const text = takeSetting(flags, files);
    const model = flags.reference === undefined ? undefined : statReference(proc, flags.reference).mode;
    const change = model === undefined ? parseMode(text) : () => model;
    if (!change) throw new UsageError(`invalid mode: ${quoteArgument(text)}`);

    yield* changeEach(proc, flags, files, { what: 'permissions', follow: 'operands' }, ({ path, inode }) => {
      if (inode.type === 'symlink') {
        if (flags.verbose)
          proc.stdout.print(`neither symbolic link ${quoteName(path)} nor referent has been changed\n`);
        return;
      }
      const before = inode.mode;
      const isDirectory = inode.type === 'directory';
      fs.chmod(path, change(before, isDirectory, fs.umask));
      const { mode } = inode;
      if (flags.verbose || (flags.changes && mode !== before)) {
        const outcome = mode === before ? 'retained as' : `changed from ${describe(before)} to`;
        proc.stdout.print(`mode of ${quoteName(path)} ${outcome} ${describe(mode)}\n`);
      }
      // `chmod -w` spares the bits in the umask, which may come as a surprise.
      const expected = dashed.length > 0 ? change(before, isDirectory, 0) : mode;
      if (mode & ~expected)
        proc.fail(`${quoteIfNeeded(path)}: new permissions are ${letters(mode)}, not ${letters(expected)}`);
    });
  },
});
