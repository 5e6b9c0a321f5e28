// Where a walk starts and ends: the revisions, references and paths on its command line.

import { joinPath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { isRefName } from '../store/refs.ts';
import { workTreesOf } from '../work/branches.ts';
import type { Tip } from './revisions.ts';
import { requireObject, splitOperands } from './revisions.ts';

export interface RevisionSelection {
  readonly tips: readonly Tip[];
  readonly paths?: readonly string[];
}

type Given = readonly { key: PropertyKey; value: unknown; position: number }[];

export const REF_SET_OPTIONS = {
  all: { help: 'take every reference' },
  branches: { value: 'PATTERN', implied: '', help: 'take every branch' },
  tags: { value: 'PATTERN', implied: '', help: 'take every tag' },
  remotes: { value: 'PATTERN', implied: '', help: 'take every remote branch' },
  glob: { value: 'PATTERN', help: 'take the references that match' },
  exclude: { value: 'PATTERN', help: 'leave these out of the next --all, --branches or the like' },
  not: { help: 'turn round the meaning of the revisions that follow' },
} as const;

const PREFIXES: Record<string, string> = {
  all: '',
  glob: '',
  branches: 'refs/heads/',
  tags: 'refs/tags/',
  remotes: 'refs/remotes/',
};

/**
 * The references that an option such as `--all` or `--tags` stands for, each with the name to show. None for any other
 * option.
 */
export function refsOfOption(repo: Repository, option: Given[number], given: Given): Tip[] | undefined {
  const prefix = PREFIXES[String(option.key)];
  if (prefix === undefined) return undefined;
  const earlier = given.slice(0, given.indexOf(option));
  const exclusions = earlier
    .slice(earlier.findLastIndex(({ key }) => key in PREFIXES) + 1)
    .filter(({ key }) => key === 'exclude');
  const typed = typeof option.value === 'string' ? option.value : '';
  const pattern = (prefix || (typed.startsWith('refs/') ? '' : 'refs/')) + typed;
  const glob = compileGlob(/[*?[]/.test(typed) ? pattern : joinPath(pattern, '*'));
  return [...repo.refs.list(prefix || 'refs/')]
    .filter(([ref]) => glob.matches(ref))
    .map(([ref, oid]) => ({ oid, name: ref.slice(prefix.length), ref }))
    .filter(({ name }) => !exclusions.some(({ value }) => compileGlob(String(value)).matches(name)));
}

const loggedTips = ({ refs, objects }: Repository): Tip[] =>
  refs
    .logged()
    .flatMap((name) =>
      refs
        .log(name)
        .flatMap(({ from, to }) => [from, to].filter((oid) => objects.has(oid)).map((oid) => ({ oid, name }))),
    );

/** Reads the operands of a command that walks. Without a revision, it starts at HEAD. */
export function* select(
  repo: Repository,
  operands: string[],
  { given, dashes }: { given: Given; dashes?: number },
): Task<RevisionSelection> {
  const { groups, paths } = yield* splitOperands(repo, operands, dashes);
  const tips: Tip[] = [];
  let [negated, named] = [false, groups.length > 0];
  const take = (some: readonly Tip[]): void => {
    for (const tip of some) tips.push({ ...tip, excluded: negated !== !!tip.excluded });
  };
  for (let at = 0; at <= operands.length; at++) {
    for (const option of given.filter(({ position }) => position === at)) {
      if (option.key === 'not') negated = !negated;
      const refs = option.key === 'reflog' ? loggedTips(repo) : refsOfOption(repo, option, given);
      named ||= !!refs;
      take(refs ?? []);
      if (option.key === 'all')
        take(workTreesOf(repo).flatMap(({ head }) => (head ? { oid: head, name: 'HEAD' } : [])));
      if (option.key !== 'stdin') continue;
      const words = splitLines(yield* repo.proc.stdin.readAllText()).filter(Boolean);
      const listed = yield* splitOperands(
        repo,
        words.filter((word) => word !== '--'),
        words.includes('--') ? words.indexOf('--') : words.length,
      );
      named ||= listed.groups.length > 0;
      take(listed.groups.flat());
      paths.push(...listed.paths);
    }
    take(groups[at] ?? []);
  }
  if (named) return { tips, paths };
  const fallback = given.findLast(({ key }) => key === 'default')?.value;
  if (fallback) return { tips: [{ oid: yield* requireObject(repo, String(fallback)), name: String(fallback) }], paths };
  if (!repo.head && !isRefName(repo.refs.follow('HEAD'))) throw fatal('your current branch appears to be broken');
  if (!repo.head) throw fatal(`your current branch '${repo.branch}' does not have any commits yet`);
  return { tips: [{ oid: repo.head, name: 'HEAD' }], paths };
}
