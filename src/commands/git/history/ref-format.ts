// Lists of references, for `branch`, `tag` and `for-each-ref`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { byteToText } from '../../../text/codec.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { compareVersions } from '../../../text/versions.ts';
import { failure, fatal } from '../errors.ts';
import { briefStanding, standingOf, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { isAncestor } from './ancestry.ts';
import { formatMoment } from './dates.ts';
import { bodyOf, subjectOf } from './message.ts';
import { colorCode } from './pretty.ts';
import { requireObject } from './revisions.ts';

export const REF_OPTIONS = {
  format: { value: 'FORMAT', help: 'print fields such as %(refname:short)' },
  sort: { value: 'FIELD', repeats: true, help: 'sort by FIELD; backwards with a - before it' },
  contains: { value: 'COMMIT', help: 'keep those that contain COMMIT' },
  noContains: { value: 'COMMIT', help: 'keep those that lack COMMIT' },
  merged: { value: 'COMMIT', help: 'keep those that COMMIT contains' },
  noMerged: { value: 'COMMIT', help: 'keep those that COMMIT lacks' },
  pointsAt: { value: 'OBJECT', help: 'keep those that point at OBJECT' },
} as const;

type RefSettings = OptionValues<typeof REF_OPTIONS>;

/** As the last argument, a filter means HEAD. */
export const defaultToHead = (args: readonly string[]): readonly string[] =>
  /^--((no-)?(contains|merged)|points-at)$/.test(args.at(-1) ?? '') ? [...args, 'HEAD'] : args;

export const hasFilter = ({ contains, noContains, merged, noMerged, pointsAt }: RefSettings): boolean =>
  !!(contains || noContains || merged || noMerged || pointsAt);

function spellRef(repo: Repository, ref: string, style: string): string {
  const [, side, count] = /^([lr]?)strip=(-?\d+)$/.exec(style) ?? [];
  if (!count && style && style !== 'short') throw fatal(`unrecognized argument of a field: ${style}`);
  if (!count) return style ? repo.refs.shorten(ref) : ref;
  return (
    side === 'r' ? ref.split('/').slice(0, -Number(count) || undefined) : ref.split('/').slice(Number(count))
  ).join('/');
}

function* fieldOf(repo: Repository, ref: string, field: string): Task<string> {
  const { objects, refs } = repo;
  const [, star, name, style = ''] = /^(\*?)([^:]*)(?::(.*))?$/s.exec(field) ?? [];
  const own = refs.resolve(ref) ?? NO_OID;
  if (name === 'refname' || name === 'symref')
    return spellRef(repo, name === 'refname' ? ref : (refs.targetOf(ref) ?? ''), style);
  if (name === 'HEAD') return ref === refs.follow('HEAD') ? '*' : ' ';
  if (name === 'color') return colorCode(style, repo.painter('ui'));
  if (name === 'upstream') {
    const standing = ref.startsWith('refs/heads/') && (yield* standingOf(repo, shortName(ref)));
    if (!standing) return '';
    if (/^remote(name|ref)$/.test(style))
      return repo.config.get(`branch.${shortName(ref)}.${style === 'remotename' ? 'remote' : 'merge'}`) ?? '';
    if (!style.startsWith('track')) return spellRef(repo, upstreamOf(repo, shortName(ref)) ?? '', style);
    if (style === 'trackshort' && standing.gone) return '';
    if (style === 'trackshort') return `${standing.behind ? '<' : ''}${standing.ahead ? '>' : ''}` || '=';
    return briefStanding(standing).replace(/.+/, style.includes('nobracket') ? '$&' : '[$&]');
  }
  if (star && objects.typeOf(own) !== 'tag') return '';
  const oid = star ? objects.tag(own).object : own;
  const { type, size } = objects.open(oid);
  const [commit, tag] = [
    type === 'commit' ? objects.commit(oid) : undefined,
    type === 'tag' ? objects.tag(oid) : undefined,
  ];
  const message = (commit ?? tag)?.message ?? '';
  const [, role, part] = /^(author|committer|tagger|creator)(name|email|date)$/.exec(name) ?? [];
  if (role) {
    const who = {
      author: commit?.author,
      committer: commit?.committer,
      tagger: tag?.tagger,
      creator: commit?.committer ?? tag?.tagger,
    }[role];
    if (!who || part === 'name') return who?.name ?? '';
    if (part === 'date') return formatMoment(who, style || undefined, repo.proc.env.get('TZ'));
    return style === 'localpart' ? who.email.split('@')[0] : style === 'trim' ? who.email : `<${who.email}>`;
  }
  if (name === 'objectname') return style ? objects.abbreviate(oid, Number(style.split('=')[1]) || undefined) : oid;
  const texts = new Map([
    ['objecttype', type],
    ['objectsize', `${size}`],
    ['subject', subjectOf(message)],
    ['body', bodyOf(message)],
    ['contents', message],
    ['tag', tag?.name ?? ''],
  ]);
  const text = texts.get(field.replace(/^\*?(contents:)?/, ''));
  if (text === undefined) throw fatal(`unknown field name: ${field}`);
  return text;
}

export function* formatRef(repo: Repository, ref: string, format: string): Task<string> {
  let text = '';
  for (const [whole, field, code] of format.matchAll(/%\(([^)]*)\)|%([\da-f]{2}|%)|[^%]+|%/gi)) {
    text += field
      ? yield* fieldOf(repo, ref, field)
      : code
        ? code === '%'
          ? code
          : byteToText(Number.parseInt(code, 16))
        : whole;
  }
  if (repo.proc.due(50)) yield;
  return text;
}

/** Filters and sorts references. */
export function* chooseRefs(repo: Repository, candidates: readonly string[], settings: RefSettings): Task<string[]> {
  const { objects, refs } = repo;
  let chosen = [...candidates];
  for (const key of ['contains', 'noContains', 'merged', 'noMerged', 'pointsAt'] as const) {
    const name = settings[key];
    if (!name) continue;
    const other = yield* requireObject(
      repo,
      name,
      key === 'pointsAt' ? undefined : 'commit',
      failure(`malformed object name ${name}`, 129),
    );
    const kept: string[] = [];
    for (const ref of chosen) {
      const own = objects.peel(refs.resolve(ref) ?? '', 'commit') ?? other;
      const holds =
        key === 'pointsAt'
          ? own === other || refs.resolve(ref) === other
          : yield* /erged/.test(key) ? isAncestor(objects, own, other) : isAncestor(objects, other, own);
      if (holds !== key.startsWith('no')) kept.push(ref);
    }
    chosen = kept;
  }
  for (const key of settings.sort) {
    const [, minus, version, field] = /^(-?)(v(?:ersion)?:)?(.*)/.exec(key) ?? [];
    const values: [ref: string, value: string][] = [];
    for (const ref of chosen) values.push([ref, yield* fieldOf(repo, ref, field.replace(/date$/, 'date:unix'))]);
    const order = version || /(date|size)$/.test(field) ? compareVersions : compareText;
    chosen = values.sort(([, a], [, b]) => (minus ? order(b, a) : order(a, b))).map(([ref]) => ref);
  }
  return chosen;
}

export const namesMatching = (refs: Iterable<string>, patterns: readonly string[]): string[] =>
  [...refs].filter(
    (ref) => patterns.length === 0 || patterns.some((pattern) => compileGlob(pattern).matches(shortName(ref))),
  );
