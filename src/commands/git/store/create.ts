import { joinPath } from '../../../fs/paths.ts';
import type { Process } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { gitDirectoryIn, Repository } from '../repository.ts';
import { Folder } from './folder.ts';
import { isRefName } from './refs.ts';

/** Makes a repository, or completes one that is there. */
export function createRepository(proc: Process, folder: string, branch: string, bare: boolean): Repository {
  const files = new Folder(proc.fs, bare ? folder : (gitDirectoryIn(proc.fs, folder) ?? joinPath(folder, '.git')));
  if (!isRefName(`refs/heads/${branch}`)) throw fatal(`invalid initial branch name: '${branch}'`);
  for (const name of ['branches', 'hooks', 'objects/info', 'objects/pack', 'refs/heads', 'refs/tags'])
    proc.fs.mkdirAll(files.pathOf(name));
  const contents = {
    HEAD: `ref: refs/heads/${branch}\n`,
    config: `[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = ${bare}\n${bare ? '' : '\tlogallrefupdates = true\n'}`,
    description: 'Unnamed repository\n',
    'info/exclude': '# Patterns to ignore in this copy alone.\n',
  };
  for (const [name, text] of Object.entries(contents)) if (!files.has(name)) files.write(name, text);
  return new Repository(proc, files.path, bare ? undefined : folder);
}
