import type { Files } from '../../../fs/files.ts';
import { dirName, joinPath } from '../../../fs/paths.ts';
import type { Process } from '../../../kernel/index.ts';
import { gitDirectoryIn } from '../discovery.ts';
import { fatal } from '../errors.ts';
import { Repository } from '../repository.ts';
import { ConfigFile } from './config-file.ts';
import { Folder } from './folder.ts';
import { isRefName } from './refs.ts';

export interface NewRepository {
  /** The top of the work tree. Without it, the repository is bare. */
  readonly root?: string;
  readonly gitDir: string;
  readonly branch: string;
  /** The folder whose files the repository starts with. An empty string means none, and undefined the usual files. */
  readonly template?: string;
}

function copyTemplate(fs: Files, from: string, to: string): void {
  for (const name of fs.isDirectory(from) ? fs.readdir(from) : []) {
    const [source, target] = [`${from}/${name}`, `${to}/${name}`];
    const { type, mode } = fs.lstat(source);
    if (name[0] === '.' || (type !== 'directory' && fs.find(target, false))) continue;
    if (type === 'symlink') fs.symlink(fs.readlink(source), target);
    if (type === 'file') fs.writeFile(target, fs.readFile(source), mode);
    if (type !== 'directory') continue;
    fs.mkdirAll(target);
    copyTemplate(fs, source, target);
  }
}

/** Makes a repository, or completes one that is there. */
export function createRepository(proc: Process, { root, gitDir, branch, template }: NewRepository): Repository {
  const { fs } = proc;
  const files = new Folder(fs, gitDir);
  const isNew = !files.has('HEAD');
  if (!isRefName(`refs/heads/${branch}`)) throw fatal(`invalid initial branch name: '${branch}'`);
  const usual = template === undefined;
  for (const name of [
    'objects/info',
    'objects/pack',
    'refs/heads',
    'refs/tags',
    ...(usual ? ['branches', 'hooks'] : []),
  ])
    fs.mkdirAll(files.pathOf(name));
  if (template) copyTemplate(fs, template, gitDir);
  const contents = {
    HEAD: `ref: refs/heads/${branch}\n`,
    ...(usual && { description: 'Unnamed repository\n', 'info/exclude': '# Patterns to ignore in this copy alone.\n' }),
  };
  for (const [name, text] of Object.entries(contents)) if (!files.has(name)) files.write(name, text);
  const config = new ConfigFile(fs, files.pathOf('config'));
  const core = { repositoryformatversion: 0, filemode: true, bare: !root, ...(root && { logallrefupdates: true }) };
  for (const [name, value] of isNew ? Object.entries(core) : []) config.set(`core.${name}`, `${value}`);
  return new Repository(proc, gitDir, root);
}

export const templateOf = ({ proc, config }: Repository, given: string | undefined): string | undefined =>
  given ?? proc.env.get('GIT_TEMPLATE_DIR') ?? config.path('init.templateDir');

/** Moves a work tree's `.git` elsewhere, and leaves a file that points there. */
export function separateGitDirectory(fs: Files, root: string, gitDir: string, spelled = gitDir): void {
  const present = gitDirectoryIn(fs, root);
  fs.mkdirAll(dirName(gitDir));
  if (present && present !== gitDir) fs.rename(present, gitDir);
  fs.writeFile(joinPath(root, '.git'), `gitdir: ${spelled}\n`);
}
