import { baseName, resolvePath } from '../../../fs/paths.ts';
import { fatal } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { requireObject } from '../history/revisions.ts';
import { Repository } from '../repository.ts';
import { Folder } from '../store/folder.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, defineSubcommandGroup, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { checkNewBranch, createBranch, holderOf, workTreesOf } from '../work/branches.ts';
import { readStatus } from '../work/status.ts';
import { resetHard } from '../work/update.ts';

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
      quiet: QUIET,
    },
    *run(repo, { forceCreate, create = forceCreate, detach, quiet }, [directory, start]) {
      const { fs, refs, common } = repo;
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
      if (onBranch && holderOf(repo, name))
        throw fatal(`'${name}' is already checked out at '${holderOf(repo, name)?.root}'`);
      const [hadFolder, hadBranch] = [fs.find(root), refs.resolve(`refs/heads/${name}`)];
      if (isNew) createBranch(repo, name, oid, start ?? 'HEAD', { quiet });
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
      if (!quiet) repo.print(`HEAD is now at ${oneline(repo, oid)}\n`);
    },
  }),
  defineSubcommand({
    name: 'worktree remove',
    summary: 'Remove a work tree.',
    usage: 'DIRECTORY',
    needs: 'repository',
    operands: [1, 1],
    options: { force: { short: 'f', help: 'discard its changes' } },
    *run(repo, { force }, [directory]) {
      const tree = workTreesOf(repo)
        .slice(1)
        .find(({ root }) => root === resolvePath(repo.fs.getcwd(), directory) || root.endsWith(`/${directory}`));
      if (!tree) throw fatal(`'${directory}' is not a working tree`);
      const { staged, unstaged, unmerged, untracked } = yield* readStatus(tree);
      if (!force && [staged, unstaged, unmerged, untracked].flat().length > 0)
        throw fatal(`'${directory}' contains modified or untracked files, use --force to delete it`);
      for (const path of [tree.root, tree.own.path]) repo.fs.removeAll(path);
    },
  }),
  defineSubcommand({
    name: 'worktree prune',
    summary: 'Forget work trees whose folders are gone.',
    needs: 'repository',
    *run(repo) {
      for (const { root, own } of workTreesOf(repo).slice(1)) if (!repo.fs.find(root)) repo.fs.removeAll(own.path);
    },
  }),
]);
