import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { NO_SUBMODULES } from '../options.ts';
import { allRemotes, FETCH_OPTIONS, fetchFrom } from '../remote/fetching.ts';
import { defaultRemote, remotesOf } from '../remote/tracking.ts';
import { defineSubcommand } from '../subcommand.ts';

export const fetch = defineSubcommand({
  name: 'fetch',
  summary: 'Bring in the commits of another repository.',
  usage: '[REMOTE [REFSPEC]...]',
  needs: 'repository',
  options: {
    ...FETCH_OPTIONS,
    noTags: { ...FETCH_OPTIONS.noTags, short: 'n' },
    multiple: { short: 'm', help: 'take each operand for a remote' },
    pruneTags: { short: 'P', help: 'with --prune, drop tags that are gone too' },
    atomic: { help: 'move all references or none' },
    updateHeadOk: { short: 'u', help: 'move even the branch that is checked out' },
    noWriteFetchHead: { help: 'leave FETCH_HEAD alone' },
    noRecurseSubmodules: NO_SUBMODULES,
    stdin: { help: 'read more refspecs from standard input' },
  },
  missing: ['--filter', '--shallow-since', '--prefetch', '--recurse-submodules'],
  *run(repo, options, operands, { isOff }) {
    const membersOf = (name: string): string[] =>
      repo.config.all(`remotes.${name}`).flatMap((text) => text.match(/\S+/g) ?? []);
    if (options.all && operands.length > 0) throw fatal('fetch --all does not take a repository argument');
    const named = options.multiple ? operands : operands.slice(0, 1);
    const usual = defaultRemote(repo);
    let remotes = named.flatMap((name) => (membersOf(name).length > 0 ? membersOf(name) : name));
    const lacksRemote = usual === 'origin' && !remotesOf(repo).includes(usual);
    if (named.length === 0 && options.all) remotes = allRemotes(repo);
    else if (named.length === 0) remotes = lacksRemote ? [] : [usual];
    const refspecs = [
      ...operands.slice(named.length),
      ...splitLines(options.stdin ? yield* repo.proc.stdin.readAllText() : ''),
    ];
    if (remotes.length > 1 && refspecs.length > 0)
      throw fatal('fetching a group and specifying refspecs does not make sense');
    return (yield* fetchFrom(repo, remotes, refspecs, { ...options, isOff })) ? 0 : 1;
  },
});
