import { ancestorsOf } from '../../fs/paths.ts';
import { attempt, defineCommand } from '../../kernel/index.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { readMode } from '../shared/ownership.ts';

export const mkdir = defineCommand({
  name: 'mkdir',
  summary: 'Make directories.',
  usage: '[OPTION]... DIRECTORY...',
  operands: [1],
  options: {
    mode: { short: 'm', value: 'MODE', parse: readMode, help: 'give them this mode, written as for chmod' },
    parents: { short: 'p', help: 'make missing parents too, and accept a directory that exists' },
    verbose: { short: 'v', help: 'name each directory made' },
  },
  missing: ['-Z', '--context'],
  *run(proc, { mode: change, parents, verbose }, operands) {
    const { fs } = proc;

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
      const ancestors = parents ? ancestorsOf(path) : [];
      if (ancestors.every((ancestor) => make(ancestor, true))) make(path, false);
      if (proc.due()) yield;
    }
  },
});
