// The names that a log shows beside commits.

import { isWithin } from '../../../fs/paths.ts';
import type { OptionValues } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import type { Paint } from '../colors.ts';
import { COLORS } from '../colors.ts';
import type { Repository } from '../repository.ts';

export const DECORATION_OPTIONS = {
  decorate: {
    value: 'STYLE',
    implied: 'short',
    choices: ['short', 'full', 'auto', 'no'],
    group: 'decorate',
    help: 'show references',
  },
  noDecorate: { group: 'decorate', help: 'show no references' },
  decorateRefs: { value: 'PATTERN', repeats: true, group: 'kept', help: 'show only the references that match' },
  decorateRefsExclude: { value: 'PATTERN', repeats: true, help: 'leave out the references that match' },
  clearDecorations: { help: 'show references of every kind' },
} as const;

export type DecorationSettings = Partial<OptionValues<typeof DECORATION_OPTIONS>>;

const KINDS: [prefix: string, code: string, slot: string][] = [
  ['refs/heads/', '1;32', 'branch'],
  ['refs/remotes/', '1;31', 'remoteBranch'],
  ['refs/tags/', '1;33', 'tag'],
  ['refs/stash', '1;35', 'stash'],
  ['HEAD', '1;36', 'HEAD'],
  ['grafted', '1;34', 'grafted'],
];

function matchesAny(patterns: readonly string[], ref: string): boolean {
  return patterns.some((typed) => {
    const pattern = typed.replace(/^(?!refs\/|HEAD$)/, 'refs/').replace(/\/$/, '');
    return /[*?[]/.test(pattern) ? compileGlob(pattern).matches(ref) : isWithin(pattern, ref);
  });
}

/** The references at each object, in the order in which they show. */
export function findDecorations(repo: Repository, settings: DecorationSettings): Map<string, string[]> {
  const { refs, objects, config, head } = repo;
  const { decorateRefs: kept = [], decorateRefsExclude: dropped = [], clearDecorations } = settings;
  const configured = clearDecorations ? [] : config.all('log.excludeDecoration');
  const showsAll =
    clearDecorations || dropped.length + configured.length > 0 || config.get('log.initialDecorationSet') === 'all';
  function isShown(ref: string): boolean {
    if (matchesAny(dropped, ref)) return false;
    if (kept.length > 0) return matchesAny(kept, ref);
    return !matchesAny(configured, ref) && (showsAll || KINDS.some(([prefix]) => ref.startsWith(prefix)));
  }
  const found = new Map([...objects.shallow].map((oid) => [oid, ['grafted']]));
  for (const [ref, oid] of [...refs.list(), ...(head ? [['HEAD', head]] : [])].reverse()) {
    const target = objects.peel(oid) ?? oid;
    if (isShown(ref)) found.set(target, [...(found.get(target) ?? []), ref]);
  }
  return found;
}

/** Formats a commit's references as in `HEAD -> main, tag: v1`, between `open` and `close`. */
export function formatDecorations(
  repo: Repository,
  names: readonly string[],
  isFull: boolean,
  paint: Paint,
  [open, close]: string[],
): string {
  const current = names.includes('HEAD') ? repo.refs.targetOf('HEAD') : undefined;
  const plain = (text: string): string => text && paint(COLORS.yellow, text, 'commit');
  function label(ref: string): string {
    const [, code = '', slot] = KINDS.find(([prefix]) => ref.startsWith(prefix)) ?? [];
    const arrow = ref === 'HEAD' && current && names.includes(current);
    const name = isFull ? ref : ref.replace(/^refs\/(heads|tags|remotes)\//, '');
    return (
      paint(code, `${slot === 'tag' ? 'tag: ' : ''}${name}${arrow ? ' -> ' : ''}`, `decorate.${slot}`) +
      (arrow ? label(current) : '')
    );
  }
  const labels = names.filter((ref) => ref !== current).map(label);
  return labels.length > 0 ? plain(open) + labels.join(plain(', ')) + plain(close) : '';
}
