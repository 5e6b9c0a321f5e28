// Lists of references, for `branch`, `tag` and `for-each-ref`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { byteToText } from '../../../text/codec.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { escapeFor, PLAIN, parseColor, RESET } from '../colors.ts';
import { failure, fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { COLOR_OPTIONS } from '../subcommand.ts';
import { visibleWidth } from '../wording.ts';
import { reachableFrom } from './ancestry.ts';
import { fieldOf } from './ref-fields.ts';
import { requireObject } from './revisions.ts';

export const REF_OPTIONS = {
  format: { value: 'FORMAT', help: 'print fields such as %(refname:short)' },
  sort: { value: 'FIELD', repeats: true, help: 'sort by FIELD; backwards with a - before it' },
  ignoreCase: { short: 'i', help: 'match and sort in any case' },
  contains: { long: ['contains', 'with'], value: 'COMMIT', repeats: true, help: 'keep those that contain COMMIT' },
  noContains: { long: ['no-contains', 'without'], value: 'COMMIT', repeats: true, help: 'keep those that lack COMMIT' },
  merged: { value: 'COMMIT', repeats: true, help: 'keep those that COMMIT contains' },
  noMerged: { value: 'COMMIT', repeats: true, help: 'keep those that COMMIT lacks' },
  pointsAt: { value: 'OBJECT', repeats: true, help: 'keep those that point at OBJECT' },
  ...COLOR_OPTIONS,
} as const;

type RefSettings = OptionValues<typeof REF_OPTIONS>;

const FILTERS = ['contains', 'noContains', 'merged', 'noMerged', 'pointsAt'] as const;

/** Adds HEAD after a filter such as `--merged` that is the last argument, since its value is then optional. */
export const defaultToHead = (args: readonly string[]): readonly string[] =>
  /^--((no-)?(contains|merged)|points-at|with(out)?)$/.test(args.at(-1) ?? '') ? [...args, 'HEAD'] : args;

export const hasFilter = (settings: RefSettings): boolean => FILTERS.some((key) => settings[key].length > 0);

/** An `%(if)` or `%(align)` that waits for its `%(end)`, with the texts of its parts so far. */
interface Block {
  readonly field: string;
  readonly parts: string[];
}

function closeBlock({ field, parts }: Block): string {
  const [name, style = ''] = field.split(/:(.*)/s);
  if (name === 'if') {
    const [condition, then, otherwise = ''] = parts;
    if (then === undefined) throw fatal('format: %(if) atom used without a %(then) atom');
    const [, not, wanted] = /^(not)?equals=(.*)/s.exec(style) ?? [];
    return (wanted === undefined ? condition.trim() !== '' : (condition === wanted) === !not) ? then : otherwise;
  }
  const width = /(?:^|,)(?:width=)?(\d+)(?:,|$)/.exec(style)?.[1];
  if (!width) throw fatal('positive width expected with the %(align) atom');
  const padding = Math.max(0, Number(width) - visibleWidth(parts[0]));
  let before = 0;
  if (style.includes('right')) before = padding;
  else if (style.includes('middle')) before = padding >> 1;
  return ' '.repeat(before) + parts[0] + ' '.repeat(padding - before);
}

/** Fills in a `--format` template for one reference. `quote` is applied to each outermost field and block. */
export function* formatRef(
  repo: Repository,
  ref: string,
  format: string,
  paint = PLAIN,
  quote: (text: string) => string = String,
): Task<string> {
  const open: Block[] = [{ field: '', parts: [''] }];
  const add = (text: string): void => {
    const { parts } = open[open.length - 1];
    parts[parts.length - 1] += text;
  };
  const addField = (text: string): void => add(open.length === 1 ? quote(text) : text);
  let color = '0';
  for (const [whole, field, code] of format.matchAll(/%\(([^)]*)\)|%([\da-f]{2}|%)|%\(|[^%]+|%/gi)) {
    const name = field?.split(':')[0];
    const block = open[open.length - 1];
    if (whole === '%(') throw failure(`malformed format string ${format}`, 129);
    if (field === undefined && !code) add(whole);
    else if (field === undefined) add(code === '%' ? code : byteToText(Number.parseInt(code, 16)));
    else if (name === 'if' || name === 'align') open.push({ field, parts: [''] });
    else if (name === 'then' || name === 'else') {
      if (!block.field.startsWith('if') || block.parts.push('') !== (name === 'then' ? 2 : 3))
        throw fatal(`format: %(${name}) atom is out of place`);
    } else if (name === 'end') {
      if (open.length === 1) throw fatal('format: %(end) atom used without corresponding atom');
      addField(closeBlock(open.pop() as Block));
    } else if (name === 'color') {
      color = parseColor(field.slice('color:'.length));
      add(paint === PLAIN ? '' : escapeFor(color));
    } else addField(yield* fieldOf(repo, ref, field));
  }
  if (open.length > 1) throw fatal('format: %(end) atom missing');
  if (repo.proc.due(50)) yield;
  return open[0].parts[0] + (color === '0' || paint === PLAIN ? '' : RESET);
}

function* filterRefs(
  repo: Repository,
  candidates: readonly string[],
  key: (typeof FILTERS)[number],
  names: readonly string[],
): Task<string[]> {
  const { objects, refs } = repo;
  const others: string[] = [];
  for (const name of names)
    others.push(
      yield* requireObject(
        repo,
        name,
        key === 'pointsAt' ? undefined : 'commit',
        failure(`malformed object name ${name}`, key.endsWith('erged') ? 128 : 129),
      ),
    );
  const theirHistory = key.endsWith('erged') && (yield* reachableFrom(objects, others));
  const kept: string[] = [];
  for (const ref of candidates) {
    const own = refs.resolve(ref) ?? NO_OID;
    const commit = objects.peel(own, 'commit');
    if (key === 'pointsAt') {
      if (others.includes(own) || (objects.typeOf(own) === 'tag' && others.includes(objects.tag(own).object)))
        kept.push(ref);
    } else if (commit) {
      const history = theirHistory || (yield* reachableFrom(objects, [commit]));
      if ((theirHistory ? [commit] : others).some((oid) => history.has(oid)) !== key.startsWith('no')) kept.push(ref);
    }
  }
  return kept;
}

/** Orders versions, with those that end in a suffix of `versionsort.suffix` before the plain one. */
function versionOrder({ config }: Repository): (a: string, b: string) => number {
  const suffixes = config.all(
    config.get('versionsort.suffix') === undefined ? 'versionsort.prereleaseSuffix' : 'versionsort.suffix',
  );
  return (a, b) => {
    let split = 0;
    while (split < a.length && a[split] === b[split]) split++;
    const rankOf = (name: string): number => {
      const places = suffixes.map((suffix, rank) => ({
        rank,
        at: name.indexOf(suffix, Math.max(0, split - suffix.length)),
        size: suffix.length,
      }));
      return (
        places.filter(({ at }) => at >= 0 && at <= split).sort((x, y) => x.at - y.at || y.size - x.size)[0]?.rank ??
        suffixes.length
      );
    };
    const numbered = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
    return rankOf(a) - rankOf(b) || compareText(numbered(a), numbered(b));
  };
}

/** Filters and sorts references. */
export function* chooseRefs(repo: Repository, candidates: readonly string[], settings: RefSettings): Task<string[]> {
  let chosen = [...candidates];
  for (const key of FILTERS) if (settings[key].length > 0) chosen = yield* filterRefs(repo, chosen, key, settings[key]);
  for (const key of settings.sort.length === 0 && settings.ignoreCase ? ['refname'] : settings.sort) {
    const [, minus, version, field] = /^(-?)(v(?:ersion)?:)?(.*)/.exec(key) ?? [];
    const values: [ref: string, value: string][] = [];
    for (const ref of chosen) {
      const value = yield* fieldOf(repo, ref, field.replace(/date(:.*)?$/, 'date:unix'));
      values.push([ref, settings.ignoreCase ? value.toLowerCase() : value]);
    }
    let order = compareText;
    if (version) order = versionOrder(repo);
    else if (/date|size|numparent/.test(field)) order = (a, b) => Number(a) - Number(b);
    chosen = values.sort(([, a], [, b]) => (minus ? order(b, a) : order(a, b))).map(([ref]) => ref);
  }
  return chosen.includes('HEAD') ? ['HEAD', ...chosen.filter((ref) => ref !== 'HEAD')] : chosen;
}

export const namesMatching = (refs: Iterable<string>, patterns: readonly string[], ignoreCase = false): string[] =>
  [...refs].filter(
    (ref) =>
      patterns.length === 0 || patterns.some((pattern) => compileGlob(pattern, { ignoreCase }).matches(shortName(ref))),
  );
