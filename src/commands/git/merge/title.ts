// The message that a merge starts with.

import type { Task } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { subjectOf } from '../history/message.ts';
import { refOf } from '../history/revisions.ts';
import { commitsBetween } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { lines } from '../wording.ts';

/** A line of history that is to be merged into HEAD. */
export interface MergeSource {
  /** A commit, or a tag of one. */
  readonly oid: string;
  /** Its name in conflict markers. */
  readonly label: string;
  /** Its name in the merge's message, as in `branch 'main' of URL`. */
  readonly description: string;
}

export function describeSource(repo: Repository, name: string): string {
  const kind = /^refs\/(heads|tags|remotes)\//.exec(refOf(repo, name) ?? '')?.[1] ?? '';
  const [, branch, steps] = /^(.+?)(\^+|~\d*)$/.exec(name) ?? [];
  if (branch && repo.refs.resolve(`refs/heads/${branch}`))
    return `branch '${branch}'${/^~0+$/.test(steps) ? '' : ' (early part)'}`;
  return `${{ heads: 'branch', tags: 'tag', remotes: 'remote-tracking branch' }[kind] ?? 'commit'} '${name}'`;
}

/** What the last fetch has marked for merging. */
export const fetchedSources = ({ own }: Repository): MergeSource[] =>
  Array.from((own.read('FETCH_HEAD') ?? '').matchAll(/^([\da-f]{40})\t\t(.*)/gm), ([, oid, description]) => ({
    oid,
    label: oid,
    description,
  }));

const KINDS = {
  branch: 'branches',
  'remote-tracking branch': 'remote-tracking branches',
  tag: 'tags',
  commit: 'commits',
};

const listOf = (names: readonly string[]): string =>
  names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names[0];

function titleOf(repo: Repository, sources: readonly MergeSource[], into: string): string {
  const parsed = sources.map(
    ({ description }) => /^(?:(.*?) ('.*'(?: \(early part\))?))?(?:(?: of |^)(.*))?$/.exec(description)?.slice(1) ?? [],
  );
  const parts = [...new Set(parsed.map(([, , place]) => place))].map((place) => {
    const kinds = Object.entries(KINDS).flatMap(([kind, many]) => {
      const names = parsed.filter((one) => one[2] === place && one[0] === kind).map(([, name]) => name);
      return names.length > 0 ? `${names.length > 1 ? many : kind} ${listOf(names)}` : [];
    });
    return kinds.length > 0 ? kinds.join(', ') + (place && place !== '.' ? ` of ${place}` : '') : place;
  });
  const unnamed =
    repo.config.get('merge.suppressDest') === undefined ? ['master', 'main'] : repo.config.all('merge.suppressDest');
  return `Merge ${parts.join('; ')}${unnamed.some((pattern) => compileGlob(pattern).matches(into)) ? '' : ` into ${into}`}\n`;
}

export function usualMessage(repo: Repository, sources: readonly MergeSource[], into = repo.branch ?? 'HEAD'): string {
  const tags = sources.filter(({ oid }) => repo.objects.typeOf(oid) === 'tag');
  return titleOf(repo, sources, into) + lines(tags, ({ oid }) => `\n${repo.objects.tag(oid).message}`, '');
}

/** What `--log` adds: the subjects of up to `count` commits from each source. */
export function* listOfMerged(repo: Repository, sources: readonly MergeSource[], count: number): Task<string> {
  let text = '';
  for (const { oid, description } of count > 0 ? sources : []) {
    const commits = yield* commitsBetween(repo, repo.head, oid, '--no-merges');
    const name = description
      .replace(/^(?:remote-tracking )?branch '([^']*)'( \(early part\))?( of \.)?$/, '$1')
      .replace(/^(?:remote-tracking )?branch | of \.$/g, '');
    const subjects = [
      ...commits.slice(0, count).map(({ message }) => subjectOf(message)),
      ...(commits.length > count ? ['...'] : []),
    ];
    text += `\n* ${name}:${commits.length > count ? ` (${commits.length} commits)` : ''}\n${lines(subjects, (subject) => `  ${subject}`)}`;
  }
  return text;
}
