import { isWithin } from '../../../fs/paths.ts';
import { call, type Task } from '../../../kernel/index.ts';
import { DIFF_OPTIONS } from '../diff/options.ts';
import { fatal } from '../errors.ts';
import { requireObject } from '../history/revisions.ts';
import { TREE, typeOfMode } from '../store/entries.ts';
import { readTree } from '../store/trees.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { octal } from '../wording.ts';
import { pathFromTop } from '../work/pathspec.ts';

export const lsTree = defineSubcommand({
  name: 'ls-tree',
  summary: 'List what a tree holds.',
  usage: 'TREE [PATH]...',
  needs: 'repository',
  operands: [1],
  options: {
    recursive: { short: 'r', long: false, help: 'enter subtrees' },
    showsTrees: { short: 't', long: false, help: 'list the subtrees that it enters' },
    onlyTrees: { short: 'd', long: false, help: 'list only subtrees' },
    long: { short: 'l', help: 'show sizes' },
    nameOnly: { long: ['name-only', 'name-status'], help: 'show only names' },
    fullName: { help: 'name files from the top' },
    fullTree: { help: 'work from the top' },
    abbrev: DIFF_OPTIONS.abbrev,
    nul: NUL,
  },
  *run(
    repo,
    { recursive, showsTrees, onlyTrees, long, nameOnly, fullName, fullTree, abbrev = 40, nul },
    [name, ...operands],
  ) {
    const { objects } = repo;
    const wanted = (operands.length > 0 ? operands : ['.']).map((typed) =>
      pathFromTop(repo, typed, fullTree ? '' : repo.prefix).replace(/.$/, /[/.]$/.test(typed) ? '$&/' : '$&'),
    );
    function* visit(tree: string, prefix: string): Task {
      for (const [child, { mode, oid }] of readTree(objects, tree)) {
        const path = prefix + child;
        const leadsOn = mode === TREE && wanted.some((one) => one.startsWith(`${path}/`));
        if (!leadsOn && !wanted.some((one) => one === '' || isWithin(one, path))) continue;
        const enters = leadsOn || (mode === TREE && recursive);
        if (mode === TREE ? !enters || showsTrees || (onlyTrees && recursive) : !onlyTrees) {
          const size = long ? ` ${`${typeOfMode(mode) === 'blob' ? objects.open(oid).size : '-'}`.padStart(7)}` : '';
          repo.print(
            (nameOnly
              ? ''
              : `${octal(mode)} ${typeOfMode(mode)} ${abbrev < 40 ? objects.abbreviate(oid, abbrev) : oid}${size}\t`) +
              repo.record(fullName || fullTree ? path : repo.relative(path), nul),
          );
        }
        if (enters) yield* call(visit(oid, `${path}/`));
        if (repo.proc.due(20)) yield;
      }
    }
    yield* visit(yield* requireObject(repo, name, 'tree', fatal(`Not a valid object name ${name}`)), '');
  },
});
