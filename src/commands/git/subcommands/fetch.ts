import { FETCH_OPTIONS, fetchFrom } from '../remote/fetching.ts';
import { defaultRemote, remotesOf } from '../remote/tracking.ts';
import { defineSubcommand } from '../subcommand.ts';

export const fetch = defineSubcommand({
  name: 'fetch',
  summary: 'Bring in the commits of another repository.',
  usage: '[REMOTE [REFSPEC]...]',
  needs: 'repository',
  options: FETCH_OPTIONS,
  missing: ['--deepen', '--filter'],
  *run(repo, options, [named, ...refspecs]) {
    const remotes = named ? [named] : remotesOf(repo).filter((remote) => options.all || remote === defaultRemote(repo));
    for (const remote of remotes) {
      if (remotes.length > 1 && !options.quiet) repo.print(`Fetching ${remote}\n`);
      yield* fetchFrom(repo, remote, refspecs, options);
    }
  },
});
