import { Repository } from '../repository.ts';
import { createRepository } from '../store/create.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';

export const init = defineSubcommand({
  name: 'init',
  summary: 'Make an empty repository.',
  usage: '[DIRECTORY]',
  needs: 'nothing',
  operands: [0, 1],
  options: {
    initialBranch: { short: 'b', value: 'NAME', help: 'name the first branch' },
    bare: { help: 'make no work tree' },
    quiet: QUIET,
  },
  *run(repo, { initialBranch, bare, quiet }, [directory = '.']) {
    repo.fs.mkdirAll(directory);
    const folder = repo.fs.realpath(directory);
    const verb = Repository.at(repo.proc, folder) ? 'Reinitialized existing' : 'Initialized empty';
    const made = createRepository(
      repo.proc,
      folder,
      initialBranch ?? repo.config.get('init.defaultBranch') ?? 'master',
      bare,
    );
    if (!quiet) repo.print(`${verb} Git repository in ${made.own.path}/\n`);
  },
});
