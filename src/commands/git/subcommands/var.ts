import { UsageError } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { editorOf, signature } from '../history/record.ts';
import type { Repository } from '../repository.ts';
import { formatSignature } from '../store/signatures.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

const VARIABLES: Record<string, (repo: Repository) => string | undefined> = {
  GIT_COMMITTER_IDENT: (repo) => formatSignature(signature(repo, 'committer')),
  GIT_AUTHOR_IDENT: (repo) => formatSignature(signature(repo, 'author')),
  GIT_EDITOR: editorOf,
  GIT_PAGER: () => 'cat',
  GIT_DEFAULT_BRANCH: ({ config }) => config.get('init.defaultBranch') ?? 'master',
};

export const variable = defineSubcommand({
  name: 'var',
  summary: 'Print who acts, or another thing that git works out.',
  usage: 'NAME',
  needs: 'nothing',
  operands: [0, 1],
  options: { list: { short: 'l', long: false, help: 'list them all, with the settings' } },
  *run(repo, { list }, [name]) {
    if (list ? name : !Object.hasOwn(VARIABLES, name))
      throw new UsageError(`needs -l or one of ${Object.keys(VARIABLES).join(', ')}`);
    const values = Object.entries(VARIABLES).map(([key, read]) => ({ key, value: read(repo) }));
    if (list)
      return repo.print(
        lines([...repo.config.settings, ...values], ({ key, value }) =>
          value === undefined ? key : `${key}=${value}`,
        ),
      );
    const value = VARIABLES[name](repo);
    if (value === undefined) throw fatal('there is no editor here: set GIT_EDITOR');
    repo.print(`${value}\n`);
  },
});
