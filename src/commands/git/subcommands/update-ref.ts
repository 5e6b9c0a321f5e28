import { UsageError } from '../../../kernel/index.ts';
import { requireObject } from '../history/revisions.ts';
import { defineSubcommand } from '../subcommand.ts';

export const updateRef = defineSubcommand({
  name: 'update-ref',
  summary: 'Set or delete a reference.',
  usage: 'NAME [OBJECT]',
  needs: 'repository',
  operands: [1, 2],
  options: {
    delete: { short: 'd', long: false, help: 'delete it' },
    message: { short: 'm', long: false, value: 'TEXT', help: 'give the reason' },
  },
  *run(repo, options, [name, target]) {
    if (options.delete === !!target) throw new UsageError('needs either an object or -d');
    if (target) repo.refs.update(name, yield* requireObject(repo, target), options.message);
    else repo.refs.delete(repo.refs.follow(name));
  },
});
