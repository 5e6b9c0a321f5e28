import { asSystemError } from '../../fs/errors.ts';
import { joinPath } from '../../fs/paths.ts';
import { CommandError, defineCommand, UsageError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const MAX_TRIES = 10_000;

const randomLetter = (): string => ALPHABET[Math.floor(Math.random() * ALPHABET.length)];

export const mktemp = defineCommand({
  name: 'mktemp',
  summary: 'Make a file or directory with a new name, and print the name.',
  usage: '[OPTION]... [TEMPLATE]',
  options: {
    directory: { short: 'd', help: 'make a directory' },
    dryRun: { short: 'u', help: 'only print a name' },
    quiet: { short: 'q', help: 'print no error where nothing can be made' },
    suffix: { value: 'SUFFIX', help: 'add this to the template' },
    parent: { short: 'p', long: false, value: 'DIR', help: 'make it in DIR' },
    tmpdir: { value: 'DIR', implied: '', help: 'make it in DIR, or else in $TMPDIR or /tmp' },
    inTemporary: { short: 't', long: false, help: 'make it in $TMPDIR, or else in the DIR of -p or /tmp' },
  },
  notes:
    "The template's last run of at least three X is replaced. Without one, tmp.XXXXXXXXXX is made in $TMPDIR or /tmp.",
  *run(proc, { directory, dryRun, quiet, suffix, parent, tmpdir, inTemporary }, operands) {
    const { fs } = proc;
    if (operands.length > 1) throw new UsageError('too many templates');
    const [given = 'tmp.XXXXXXXXXX'] = operands;
    const quoted = quoteArgument(given);
    if (suffix !== undefined && !given.endsWith('X'))
      throw new CommandError(`with --suffix, template ${quoted} must end in X`);
    const [, stem = '', marks = '', rest = ''] = /^(.*?)(X+)([^X]*)$/s.exec(given) ?? [];
    const ending = suffix ?? rest;
    if (ending.includes('/'))
      throw new CommandError(`invalid suffix ${quoteArgument(ending)}, contains directory separator`);
    if (marks.length < 3) throw new CommandError(`too few X's in template ${quoted}`);

    const chosen = parent ?? tmpdir;
    const usual = proc.env.get('TMPDIR');
    let prefix = stem;
    if (inTemporary && given.includes('/'))
      throw new CommandError(`invalid template, ${quoted}, contains directory separator`);
    if (inTemporary || chosen !== undefined || operands.length === 0) {
      if (given.startsWith('/'))
        throw new CommandError(`invalid template, ${quoted}; with --tmpdir, it may not be absolute`);
      prefix = joinPath((inTemporary ? usual || chosen : chosen || usual) || '/tmp', stem);
    }
    const draw = (): string => prefix + marks.replace(/X/g, randomLetter) + ending;
    let path = draw();
    for (let tries = 1; tries < MAX_TRIES && fs.find(path, false); tries++) path = draw();
    try {
      if (directory && !dryRun) fs.mkdir(path, 0o700);
      else if (!dryRun) fs.openInode(path, { write: true, create: true, exclusive: true, mode: 0o600 });
    } catch (error) {
      const what = `${directory ? 'directory' : 'file'} via template ${quoteArgument(prefix + marks + ending)}`;
      const { message } = asSystemError(error);
      if (!quiet) proc.warn(`failed to create ${what}: ${message}`);
      return 1;
    }
    proc.stdout.print(`${path}\n`);
    return 0;
  },
});
