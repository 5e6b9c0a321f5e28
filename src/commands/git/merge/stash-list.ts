// The list of stashes, which is the log of one reference.

import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';

export const STASH = 'refs/stash';

/** Takes the entry at a position, from 0, off the list of stashes. */
export function dropStash({ refs }: Repository, position: number): void {
  const log = refs.log(STASH).toSpliced(position, 1);
  if (log.length === 0) refs.delete(STASH);
  else {
    refs.point(STASH, log[0].to);
    refs.setLog(
      STASH,
      log.map((entry, at) => ({ ...entry, from: log[at + 1]?.to ?? NO_OID })),
    );
  }
}

const positionOf = (repo: Repository, oid: string): number =>
  repo.refs.log(STASH).findIndex(({ to, message }) => to === oid && message === 'autostash');

/** An autostash is listed among the stashes while git works, so that it is found if git is cut off. */
export function listAutostash(repo: Repository, oid: string): void {
  if (positionOf(repo, oid) < 0) repo.refs.update(STASH, oid, 'autostash');
}

export function unlistAutostash(repo: Repository, oid: string): void {
  const position = positionOf(repo, oid);
  if (position >= 0) dropStash(repo, position);
}
