import type { Repository } from '../repository.ts';
import { GITLINK } from '../store/entries.ts';
import { workTreesOf } from './branches.ts';

/** The files in which an operation that is under way holds commits. */
const STATE_FILES = ['HEAD', 'MERGE_HEAD', 'MERGE_AUTOSTASH', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD'];

/**
 * The objects that references, logs, indexes and unfinished operations name, in every work tree, each with what names
 * it.
 */
export function rootsOf(repo: Repository, withLogs = true): Map<string, string> {
  const roots = new Map<string, string>();
  for (const tree of [repo, ...workTreesOf(repo)]) {
    const { refs, own, index } = tree;
    const logged = withLogs
      ? refs.logged().flatMap((name) => refs.log(name).flatMap(({ from, to }) => [from, to]))
      : [];
    const held = [...STATE_FILES, ...own.filesBelow('rebase-merge'), ...own.filesBelow('sequencer')].flatMap(
      (name) => own.read(name)?.match(/\b[\da-f]{40}\b/g) ?? [],
    );
    for (const oid of [...logged, ...held]) if (repo.objects.has(oid)) roots.set(oid, 'a log');
    for (const entry of [...index.entries.values(), ...[...index.conflicts.values()].flat()])
      if (entry && entry.mode !== GITLINK) roots.set(entry.oid, 'the index');
    for (const [ref, oid] of refs.list()) roots.set(oid, ref);
  }
  return roots;
}
