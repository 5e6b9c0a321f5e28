import { baseName, dirName, joinPath, resolvePath } from '../../../fs/paths.ts';
import { followGitFile, isGitDirectory } from '../discovery.ts';
import { fatal } from '../errors.ts';
import { checkExclusive } from '../options.ts';
import { createRepository, separateGitDirectory, templateOf } from '../store/create.ts';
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
    template: { value: 'DIR', help: 'start with the files of DIR, such as hooks' },
    separateGitDir: { value: 'DIR', help: 'keep the repository in DIR' },
    objectFormat: { value: 'HASH', choices: ['sha1'], help: 'name objects by this hash' },
    quiet: QUIET,
  },
  missing: ['--shared'],
  *run(repo, { initialBranch, bare, template, separateGitDir, quiet }, [directory]) {
    const { fs, proc, config } = repo;
    checkExclusive({ '--separate-git-dir': separateGitDir, '--bare': bare });
    const templateFolder = templateOf(repo, template);
    const separate = separateGitDir && resolvePath(fs.getcwd(), separateGitDir);
    fs.mkdirAll(directory ?? '.');
    const folder = fs.realpath(directory ?? '.');
    const [named, workTree] = ['GIT_DIR', 'GIT_WORK_TREE'].map((name) => proc.env.get(name));
    if (workTree && (bare || !named)) throw fatal('GIT_WORK_TREE not allowed without specifying GIT_DIR');
    const usual = bare ? folder : joinPath(folder, '.git');
    const present = followGitFile(fs, named && !(bare && directory) ? resolvePath(folder, named) : usual);
    const isBare = bare || (!workTree && !!named && baseName(present) !== '.git');
    const usualRoot = named ? dirName(present) : folder;
    const chosenRoot = workTree ? resolvePath(folder, workTree) : usualRoot;
    const root = isBare ? undefined : chosenRoot;
    const exists = isGitDirectory(fs, present);
    if (separate && root) separateGitDirectory(fs, root, separate);
    if (exists && initialBranch) repo.tell(`warning: re-init: ignored --initial-branch=${initialBranch}`);
    const branch = initialBranch ?? config.get('init.defaultBranch') ?? 'master';
    const made = createRepository(proc, { root, gitDir: separate || present, branch, template: templateFolder });
    if (workTree && present !== joinPath(made.root, '.git')) made.config.local.set('core.worktree', root);
    if (!quiet)
      repo.print(`${exists ? 'Reinitialized existing' : 'Initialized empty'} Git repository in ${made.own.path}/\n`);
  },
});
