import { fatal } from '../errors.ts';
import { expandBranchName } from '../history/revisions.ts';
import { isRefName } from '../store/refs.ts';
import { defineSubcommand } from '../subcommand.ts';
import { isBranchName } from '../work/branches.ts';

export const checkRefFormat = defineSubcommand({
  name: 'check-ref-format',
  summary: 'Tell whether a name can be that of a reference.',
  usage: 'NAME',
  needs: 'nothing',
  operands: [1, 1],
  options: {
    branch: { help: 'check the name of a branch, and print it' },
    normalize: { long: ['normalize', 'print'], help: 'drop needless slashes, and print it' },
    allowOnelevel: { help: 'accept a name without a slash' },
    refspecPattern: { help: 'accept one *' },
  },
  isOperand: (argument) => /^-[^-h]/.test(argument),
  *run(repo, { branch, normalize, allowOnelevel, refspecPattern }, [typed]) {
    let name = typed;
    if (branch) name = expandBranchName(repo, typed);
    else if (normalize) name = typed.replace(/^\/+|(?<=\/)\/+/g, '');
    if (branch && !isBranchName(name)) throw fatal(`'${typed}' is not a valid branch name`);
    if (!isRefName(refspecPattern ? name.replace('*', 'x') : name) || !(branch || allowOnelevel || name.includes('/')))
      return 1;
    if (branch || normalize) repo.print(`${name}\n`);
  },
});
