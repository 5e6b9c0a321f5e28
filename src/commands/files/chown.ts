import type { Inode } from '../../fs/inode.ts';
import { ownerName } from '../../fs/modes.ts';
import { CommandError, defineCommand, type OptionValues, type Process, type Task } from '../../kernel/index.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { followingFor } from '../shared/following.ts';
import { findOwner } from '../shared/ownership.ts';
import { CHANGE_OPTIONS, changeEach, takeSetting } from './change.ts';
import { statReference } from './reference.ts';

type Owners = Partial<Pick<Inode, 'uid' | 'gid'>>;

const options = {
  ...CHANGE_OPTIONS,
  dereference: { group: 'link', help: 'change what a symbolic link points to, as by default' },
  noDereference: { short: 'h', group: 'link', help: 'change a symbolic link itself' },
  followOperands: { short: 'H', long: false, group: 'follow', help: 'with -R, enter the links among the operands' },
  followAll: { short: 'L', long: false, group: 'follow', help: 'with -R, enter all links' },
  followNone: { short: 'P', long: false, group: 'follow', help: 'with -R, enter no links, as by default' },
} as const;

const deviations = ['There is one user, who can give a file to nobody else.'];

export const chown = defineCommand({
  name: 'chown',
  summary: "Change files' owner and group.",
  usage: '[OPTION]... [OWNER][:GROUP] FILE...',
  options: { ...options, from: { value: 'OWNER:GROUP', parse: readOwners, help: 'change only files that have these' } },
  deviations,
  *run(proc, flags, operands) {
    const owners = readOwners(takeSetting(flags, operands));
    yield* changeOwners(
      proc,
      flags,
      operands,
      flags.reference === undefined ? owners : statReference(proc, flags.reference),
      flags.from,
    );
  },
});

export const chgrp = defineCommand({
  name: 'chgrp',
  summary: "Change files' group.",
  usage: '[OPTION]... GROUP FILE...',
  options,
  deviations,
  *run(proc, flags, operands) {
    const name = takeSetting(flags, operands);
    const gid =
      flags.reference === undefined ? readOwner(name, 'group', name) : statReference(proc, flags.reference).gid;
    yield* changeOwners(proc, flags, operands, { gid });
  },
});

function readOwner(name: string, kind: string, whole: string): number | undefined {
  const id = findOwner(name);
  if (name !== '' && id === undefined) throw new CommandError(`invalid ${kind}: ${quoteArgument(whole)}`);
  return id;
}

function readOwners(text: string): Owners {
  const [user, group] = text.split(/[:.](.*)/s);
  const uid = readOwner(user, 'user', text);
  return { uid, gid: group === '' ? uid : readOwner(group ?? '', 'group', text) };
}

function* changeOwners(
  proc: Process,
  flags: OptionValues<typeof options>,
  operands: string[],
  { uid, gid }: Owners,
  from: Owners = {},
): Task {
  const follow = flags.recursive
    ? followingFor(flags.followAll, flags.followOperands)
    : followingFor(false, !flags.noDereference);
  const what = uid === undefined ? 'group' : 'ownership';
  const names = [uid, gid].flatMap((id) => (id === undefined ? [] : ownerName(id))).join(':');
  yield* changeEach(proc, flags, operands, { what, follow }, ({ path, inode }) => {
    const isChosen = (from.uid ?? inode.uid) === inode.uid && (from.gid ?? inode.gid) === inode.gid;
    if (isChosen) proc.fs.chown(path, uid, gid, inode.type !== 'symlink');
    if (flags.verbose) proc.stdout.print(`${what} of ${quoteName(path)} retained as ${names}\n`);
  });
}
