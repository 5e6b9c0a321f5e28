// Where a walk starts and ends: the revisions, references and paths on its command line.

import { joinPath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import type { Tip } from './revisions.ts';
import { splitOperands } from './revisions.ts';

export interface Selection {
  readonly tips: readonly Tip[];
  readonly paths?: readonly string[];
}

/** The references that `--all`, `--branches`, `--tags` or `--remotes` stands for; none for another option. */
export function refsOfOption(repo: Repository, key: PropertyKey, pattern: unknown): string[] | undefined {
  const prefix = { all: 'refs/', branches: 'refs/heads/', tags: 'refs/tags/', remotes: 'refs/remotes/' }[String(key)];
  if (!prefix) return undefined;
  const text = typeof pattern === 'string' ? pattern : '';
  const glob = compileGlob(/[*?[]/.test(text) ? prefix + text : joinPath(prefix + text, '*'));
  return [...repo.refs.list(prefix).keys()].filter((ref) => glob.matches(ref));
}

/** Reads the operands of a command that walks. Without a revision, it starts at HEAD. */
export function* select(
  repo: Repository,
  operands: string[],
  { given, dashes }: { given: readonly { key: PropertyKey; value: unknown; position: number }[]; dashes?: number },
): Task<Selection> {
  const { groups, paths } = yield* splitOperands(repo, operands, dashes);
  const tips: Tip[] = [];
  let [negated, named] = [false, groups.length > 0];
  for (let at = 0; at <= operands.length; at++) {
    for (const { key, value } of given.filter(({ position }) => position === at)) {
      if (key === 'not') negated = !negated;
      const refs = refsOfOption(repo, key, value);
      named ||= !!refs;
      for (const name of [...(refs ?? []), ...(key === 'all' && repo.head ? ['HEAD'] : [])])
        tips.push({ oid: repo.refs.resolve(name) ?? NO_OID, name, excluded: negated });
    }
    for (const tip of groups[at] ?? []) tips.push({ ...tip, excluded: negated !== !!tip.excluded });
  }
  if (named) return { tips, paths };
  if (!repo.head) throw fatal(`your current branch '${repo.branch}' does not have any commits yet`);
  return { tips: [{ oid: repo.head, name: 'HEAD' }], paths };
}
