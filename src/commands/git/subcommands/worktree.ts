import { baseName, joinPath, resolvePath } from '../../../fs/paths.ts';
import { fatal } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { expandPrevious, findObject, requireObject } from '../history/revisions.ts';
import { checkExclusive } from '../options.ts';
import { Repository } from '../repository.ts';
import { Folder } from '../store/folder.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, defineSubcommandGroup, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { checkNewBranch, createBranch, holderOf, TRACK_OPTIONS, workTreesOf } from '../work/branches.ts';
import { readStatus } from '../work/status.ts';
import { remoteNamesake } from '../work/switching.ts';
import { resetHard } from '../work/update.ts';

function linkedAt(repo: Repository, directory: string): Repository {
  const tree = workTreesOf(repo)
    .slice(1)
    .find(({ root }) => root === resolvePath(repo.fs.getcwd(), directory) || root.endsWith(`/${directory}`));
  if (!tree) throw fatal(`'${directory}' is not a working tree`);
  return tree;
}

export const worktree = defineSubcommandGroup('worktree', 'Check out more branches, each in a folder of its own.', [
  defineSubcommand({
    name: 'worktree list',
    summary: 'List the work trees.',
    needs: 'repository',
    options: { porcelain: { help: 'print a form for scripts' } },
    *run(repo, { porcelain }) {
      const trees = workTreesOf(repo);
      const describe = ({ head = NO_OID, branch, isBare }: Repository): string =>
        isBare ? 'bare' : `HEAD ${head}\n${branch ? `branch refs/heads/${branch}` : 'detached'}`;
      if (porcelain) return repo.print(lines(trees, (tree) => `worktree ${tree.root}\n${describe(tree)}\n`));
      const width = Math.max(...trees.map(({ root }) => root.length)) + 2;
      repo.print(
        lines(
          trees,
          ({ root, head = NO_OID, branch, isBare }) =>
            root.padEnd(width) +
            (isBare ? '(bare)' : `${repo.objects.abbreviate(head)} ${branch ? `[${branch}]` : '(detached HEAD)'}`) +
            (repo.fs.find(root) ? '' : ' prunable'),
        ),
      );
    },
  }),
  defineSubcommand({
    name: 'worktree add',
    summary: 'Add a work tree.',
    usage: 'DIRECTORY [COMMIT]',
    needs: 'repository',
    operands: [1, 2],
    options: {
      create: { short: 'b', long: false, value: 'NAME', help: 'make a branch for it' },
      forceCreate: { short: 'B', long: false, value: 'NAME', help: 'as -b, even where it exists' },
      detach: { short: 'd', help: 'use no branch' },
      force: { short: 'f', help: 'take a branch that another work tree has' },
      noCheckout: { help: 'leave it empty' },
      lock: { help: 'keep it from being pruned' },
      ...TRACK_OPTIONS,
      quiet: QUIET,
    },
    *run(repo, options, [directory, typed]) {
      const { fs, refs, common } = repo;
      const { forceCreate, detach, quiet } = options;
      checkExclusive({ '-b': options.create, '-B': forceCreate, '--detach': detach });
      const given = typed && expandPrevious(repo, typed);
      const namesake = given && !(yield* findObject(repo, given)) ? remoteNamesake(repo, given) : undefined;
      const [create, start] = [options.create ?? forceCreate ?? (namesake && given), namesake ?? given];
      const root = resolvePath(fs.getcwd(), directory);
      const name = create ?? start ?? baseName(root);
      const isNew = create || (!start && !detach && !refs.resolve(`refs/heads/${name}`));
      const oid = yield* requireObject(
        repo,
        start ?? (isNew || detach ? 'HEAD' : name),
        'commit',
        fatal(`invalid reference: ${start ?? 'HEAD'}`),
      );
      const onBranch = isNew || (!detach && refs.resolve(`refs/heads/${name}`));
      if (fs.find(root) && fs.readdir(root).length > 0) throw fatal(`'${directory}' already exists`);
      if (isNew) checkNewBranch(repo, name, !!forceCreate);
      if (onBranch && !options.force && holderOf(repo, name))
        throw fatal(`'${name}' is already checked out at '${holderOf(repo, name)?.root}'`);
      const [hadFolder, hadBranch] = [fs.find(root), refs.resolve(`refs/heads/${name}`)];
      if (isNew) createBranch(repo, name, oid, start ?? 'HEAD', options);
      let id = `worktrees/${baseName(root)}`;
      while (common.has(id)) id += '1';
      new Folder(fs, root).write('.git', `gitdir: ${common.pathOf(id)}\n`);
      for (const [file, text] of Object.entries({
        gitdir: `${root}/.git`,
        commondir: '../..',
        HEAD: onBranch ? `ref: refs/heads/${name}` : oid,
      }))
        common.write(`${id}/${file}`, `${text}\n`);
      let isWhole = false;
      try {
        if (options.lock) common.write(`${id}/locked`, 'added with --lock\n');
        if (!options.noCheckout)
          yield* resetHard(new Repository(repo.proc, common.pathOf(id), root), yield* snapshotOf(repo.objects, oid));
        isWhole = true;
      } finally {
        // Half a work tree, left by an error or a kill, would block the next try.
        if (!isWhole) {
          if (hadFolder) new Folder(fs, root).remove(...fs.readdir(root));
          else fs.removeAll(root);
          common.remove(id);
          if (isNew && !hadBranch) refs.delete(`refs/heads/${name}`);
        }
      }
      if (options.noCheckout) return 0;
      if (!quiet) repo.print(`HEAD is now at ${oneline(repo, oid)}\n`);
      return (yield* new Repository(repo.proc, common.pathOf(id), root).runHook('post-checkout', [NO_OID, oid, '1']))
        ? 0
        : 1;
    },
  }),
  defineSubcommand({
    name: 'worktree remove',
    summary: 'Remove a work tree.',
    usage: 'DIRECTORY',
    needs: 'repository',
    operands: [1, 1],
    options: { force: { short: 'f', repeats: true, help: 'discard its changes; twice, its lock too' } },
    *run(repo, { force }, [directory]) {
      const tree = linkedAt(repo, directory);
      if (force < 2 && tree.own.has('locked'))
        throw fatal("cannot remove a locked working tree;\nuse 'remove -f -f' to override or unlock first");
      if (!repo.fs.find(tree.root)) return repo.fs.removeAll(tree.own.path);
      const { staged, unstaged, unmerged, untracked } = yield* readStatus(tree);
      if (!force && [staged, unstaged, unmerged, untracked].flat().length > 0)
        throw fatal(`'${directory}' contains modified or untracked files, use --force to delete it`);
      for (const path of [tree.root, tree.own.path]) repo.fs.removeAll(path);
    },
  }),
  ...['lock', 'unlock'].map((action) =>
    defineSubcommand({
      name: `worktree ${action}`,
      summary: action === 'lock' ? 'Keep a work tree from being pruned, moved or removed.' : 'Undo lock.',
      usage: 'DIRECTORY',
      needs: 'repository',
      operands: [1, 1],
      options: { reason: { value: 'TEXT', help: 'say why' } },
      *run(repo, { reason }, [directory]) {
        const { own } = linkedAt(repo, directory);
        if (own.has('locked') === (action === 'lock'))
          throw fatal(`'${directory}' is ${action === 'lock' ? 'already' : 'not'} locked`);
        if (action === 'lock') own.write('locked', reason ? `${reason}\n` : '');
        else own.remove('locked');
      },
    }),
  ),
  defineSubcommand({
    name: 'worktree move',
    summary: 'Move a work tree.',
    usage: 'DIRECTORY TARGET',
    needs: 'repository',
    operands: [2, 2],
    *run(repo, _, [directory, typed]) {
      const { fs } = repo;
      const { own, root } = linkedAt(repo, directory);
      const target = resolvePath(fs.getcwd(), fs.isDirectory(typed) ? joinPath(typed, baseName(root)) : typed);
      if (own.has('locked')) throw fatal('cannot move a locked working tree');
      if (fs.find(target)) throw fatal(`'${typed}' already exists`);
      fs.rename(root, target);
      own.write('gitdir', `${target}/.git\n`);
    },
  }),
  defineSubcommand({
    name: 'worktree prune',
    summary: 'Forget work trees whose folders are gone.',
    needs: 'repository',
    *run(repo) {
      for (const { root, own } of workTreesOf(repo).slice(1))
        if (!repo.fs.find(root) && !own.has('locked')) repo.fs.removeAll(own.path);
    },
  }),
]);
