import { parseMode } from '../../fs/modes.ts';
import { attempt, CommandError, defineCommand } from '../../kernel/index.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';

export const mkdir = defineCommand({
  name: 'mkdir',
  summary: 'Make directories.',
  usage: '[OPTION]... DIRECTORY...',
  operands: [1],
  options: {
    mode: { short: 'm', value: 'MODE', help: 'give them this mode, written as for chmod' },
    parents: { short: 'p', help: 'make missing parents too, and accept a directory that exists' },
    verbose: { short: 'v', help: 'name each directory made' },
  },
  missing: ['-Z', '--context'],
  *run(proc, { mode, parents, verbose }, operands) {
    const { fs } = proc;
    const change = mode === undefined ? undefined : parseMode(mode);
    if (mode !== undefined && !change) throw new CommandError(`invalid mode ${quoteArgument(mode)}`);

    const make = (path: string, isParent: boolean): boolean =>
      attempt(
        proc,
        () => `cannot create directory ${quoteArgument(path)}`,
        () => {
          if (parents && fs.isDirectory(path)) return;
          // A file in a parent's place is reported as "Not a directory".
          const directory = fs.mkdir(isParent && fs.find(path) ? `${path}/.` : path);
          if (isParent) fs.chmod(path, directory.mode | 0o300);
          else if (change) fs.chmod(path, change(0o777, true, fs.umask));
          if (verbose) proc.stdout.print(`mkdir: created directory ${quoteName(path)}\n`);
        },
      );

    for (const path of operands) {
      const ancestors = parents ? [...path.matchAll(/(?<=[^/])\/+(?=[^/])/g)] : [];
      if (ancestors.every(({ index }) => make(path.slice(0, index), true))) make(path, false);
      if (proc.due()) yield;
    }
  },
});
