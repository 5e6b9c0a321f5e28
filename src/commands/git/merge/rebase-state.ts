import { reflogAction } from '../history/record.ts';
import type { Repository } from '../repository.ts';
import { Folder } from '../store/folder.ts';

export const rebaseAction = (repo: Repository, what: string): string => `${reflogAction(repo, 'rebase')} (${what})`;

/** A rebase's state. It is in git's own files, so it outlasts a conflict or a kill. */
export class RebaseState extends Folder {
  constructor(repo: Repository) {
    super(repo.fs, repo.own.pathOf('rebase-merge'));
  }

  /** A file's text without the white space around it. Empty where there is no such file. */
  fact(name: string): string {
    return this.read(name)?.trim() ?? '';
  }
}
