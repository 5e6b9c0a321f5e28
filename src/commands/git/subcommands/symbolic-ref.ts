import { fatal, GitError } from '../errors.ts';
import { isRefName } from '../store/refs.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';

export const symbolicRef = defineSubcommand({
  name: 'symbolic-ref',
  summary: 'Read or set where HEAD points.',
  usage: 'NAME [REFERENCE]',
  needs: 'repository',
  operands: [1, 2],
  options: {
    short: { help: 'print the short name' },
    noRecurse: { help: 'follow only one step' },
    delete: { short: 'd', help: 'delete it' },
    message: { short: 'm', long: false, value: 'TEXT', default: '', help: 'give the reason' },
    quiet: QUIET,
  },
  *run(repo, { short, noRecurse, delete: deletes, message, quiet }, [name, target]) {
    const { refs } = repo;
    if (target && name === 'HEAD' && !target.startsWith('refs/'))
      throw fatal('Refusing to point HEAD outside of refs/');
    if (target && !isRefName(target)) throw fatal(`Refusing to set '${name}' to invalid ref '${target}'`);
    if (target) return refs.point(name, target, message);
    const next = refs.targetOf(name);
    if (!next && deletes) throw fatal(`Cannot delete ${name}, not a symbolic ref`);
    if (!next) throw quiet ? new GitError('') : fatal(`ref ${name} is not a symbolic ref`);
    if (deletes && name === 'HEAD') throw fatal("deleting 'HEAD' is not allowed");
    if (deletes) return refs.delete(name);
    const ref = noRecurse ? next : refs.follow(name);
    repo.print(`${short ? refs.shorten(ref, false) : ref}\n`);
  },
});
