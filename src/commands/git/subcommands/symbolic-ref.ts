import { fatal, GitError } from '../errors.ts';
import { isRefName, shortName } from '../store/refs.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';

export const symbolicRef = defineSubcommand({
  name: 'symbolic-ref',
  summary: 'Read or set where HEAD points.',
  usage: 'NAME [REFERENCE]',
  needs: 'repository',
  operands: [1, 2],
  options: { short: { help: 'print the short name' }, quiet: QUIET },
  *run(repo, { short, quiet }, [name, target]) {
    if (target && !(target.startsWith('refs/') && isRefName(target) && isRefName(name)))
      throw fatal(`Refusing to point ${name} outside of refs/`);
    if (target) return repo.refs.point(name, target, '');
    const ref = repo.refs.targetOf(name);
    if (!ref) throw quiet ? new GitError('') : fatal(`ref ${name} is not a symbolic ref`);
    repo.print(`${short ? shortName(ref) : ref}\n`);
  },
});
