// The commands that describe users. Each user has one group, with the same name and number.
import { USER_ID } from '../../fs/inode.ts';
import { ownerName } from '../../fs/modes.ts';
import { CommandError, defineCommand, type Process } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import { findOwner } from '../shared/ownership.ts';

/** Calls `use` for each user that is named, or else for the present one. */
function forEachUser(proc: Process, names: string[], use: (id: number) => void): void {
  if (names.length === 0) use(USER_ID);
  for (const name of names) {
    const found = findOwner(name);
    if (found === 0 || found === USER_ID) use(found);
    else proc.fail(`${quoteArgument(name)}: no such user`);
  }
}

export const whoami = defineCommand({
  name: 'whoami',
  summary: "Print the user's name.",
  usage: '',
  operands: [0, 0],
  *run(proc) {
    proc.stdout.print(`${ownerName(USER_ID)}\n`);
  },
});

export const id = defineCommand({
  name: 'id',
  summary: "Print a user's number and groups.",
  usage: '[OPTION]... [USER]...',
  options: {
    group: { short: 'g', help: 'only the group' },
    groups: { short: 'G', help: 'only all groups' },
    name: { short: 'n', help: 'with -u, -g or -G, print names' },
    real: { short: 'r', help: 'with -u, -g or -G, print the real ids, which are the same' },
    user: { short: 'u', help: 'only the user' },
    zero: { short: 'z', help: 'end with NUL' },
  },
  missing: ['-Z', '--context'],
  *run(proc, { group, groups, name, real, user, zero }, operands) {
    const choices = [group, groups, user].filter(Boolean).length;
    if (choices > 1) throw new CommandError('cannot print "only" of more than one choice');
    if (choices === 0 && (name || real))
      throw new CommandError('cannot print only names or real IDs in default format');
    forEachUser(proc, operands, (number) => {
      const both = `${number}(${ownerName(number)})`;
      const single = name ? ownerName(number) : number;
      const text = choices === 0 ? `uid=${both} gid=${both} groups=${both}` : single;
      proc.stdout.print(text + (zero ? '\0' : '\n'));
    });
  },
});

export const groups = defineCommand({
  name: 'groups',
  summary: "Print users' groups.",
  usage: '[USER]...',
  *run(proc, _options, operands) {
    forEachUser(proc, operands, (number) =>
      proc.stdout.print(`${operands.length > 0 ? `${ownerName(number)} : ` : ''}${ownerName(number)}\n`),
    );
  },
});
