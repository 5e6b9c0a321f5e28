// What a field such as `%(refname:short)` says about a reference.

import type { Task } from '../../../kernel/index.ts';
import { byteLength, decode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import type { GitError } from '../errors.ts';
import { fatal } from '../errors.ts';
import { briefStanding, originOf, pushMirrorOf, pushRemoteOf, standingOf, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import type { Signature } from '../store/signatures.ts';
import { formatSignature } from '../store/signatures.ts';
import { holderOf } from '../work/branches.ts';
import { labelDetached } from '../work/operations.ts';
import { formatMoment } from './dates.ts';
import { bodyOf, slugOf, subjectOf } from './message.ts';
import { formatTrailers } from './trailers.ts';

const unknownArgument = (name: string, style: string): GitError => fatal(`unrecognized %(${name}) argument: ${style}`);

function spellRef(repo: Repository, ref: string, name: string, style: string): string {
  const [, side, count] = /^([lr]?)strip=(-?\d+)$/.exec(style) ?? [];
  if (!count && style && style !== 'short') throw unknownArgument(name, style);
  if (!count) return style && ref ? repo.refs.shorten(ref, repo.config.flag('core.warnAmbiguousRefs', true)) : ref;
  return (
    side === 'r' ? ref.split('/').slice(0, -Number(count) || undefined) : ref.split('/').slice(Number(count))
  ).join('/');
}

function spellId({ objects }: Repository, oid: string, name: string, style: string): string {
  if (style && !/^short(=[1-9]\d*)?$/.test(style)) throw unknownArgument(name, style);
  return style ? objects.abbreviate(oid, Number(style.split('=')[1]) || undefined) : oid;
}

function* aboutRemote(repo: Repository, ref: string, name: 'upstream' | 'push', style: string): Task<string> {
  const branch = shortName(ref);
  if (!ref.startsWith('refs/heads/')) return '';
  const other = name === 'push' ? pushMirrorOf(repo, branch) : upstreamOf(repo, branch);
  if (!other) return '';
  if (style === 'remotename')
    return name === 'push' ? pushRemoteOf(repo, branch) : (repo.config.get(`branch.${branch}.remote`) ?? '');
  if (style === 'remoteref')
    return name === 'push' ? (originOf(repo, other)?.[1] ?? '') : (repo.config.get(`branch.${branch}.merge`) ?? '');
  const standing = style.includes('track') && (yield* standingOf(repo, branch, other));
  if (!standing) return spellRef(repo, other, name, style);
  if (style.includes('trackshort'))
    return standing.gone ? '' : `${standing.behind ? '<' : ''}${standing.ahead ? '>' : ''}` || '=';
  return briefStanding(standing).replace(/.+/, style.includes('nobracket') ? '$&' : '[$&]');
}

function aboutPerson(repo: Repository, who: Signature | undefined, part: string, style: string): string {
  if (!who?.name && !who?.email) return '';
  if (part === 'date') return formatMoment(who, style || undefined, repo.proc.env.get('TZ'));
  if (part !== 'email') return part ? who.name : formatSignature(who);
  if (!/^(|trim|localpart)$/.test(style)) throw fatal(`unrecognized email option: ${style}`);
  if (style === 'localpart') return who.email.split('@')[0];
  return style === 'trim' ? who.email : `<${who.email}>`;
}

/** The part of a message that a field such as `%(contents:subject)` names. `part` is what follows `contents:`. */
function aboutMessage(whole: string, part: string): string | undefined {
  const [message, signed = ''] = whole.split(/^(?=-----BEGIN (?:PGP|SSH) SIGNATURE-----)/m);
  const count = /^lines=(\d+)$/.exec(part)?.[1];
  if (count) return splitLines(message).slice(0, Number(count)).join('\n    ');
  if (part.startsWith('trailers')) return formatTrailers(message, part.slice('trailers:'.length));
  const parts = {
    '': whole,
    subject: subjectOf(message),
    'subject:sanitize': slugOf('', subjectOf(message)),
    body: bodyOf(message),
    signature: signed,
    size: `${byteLength(whole)}`,
  };
  return parts[part as keyof typeof parts];
}

function aboutObject(repo: Repository, oid: string, name: string, style: string): string | undefined {
  const { objects } = repo;
  const { type, size } = objects.open(oid);
  const commit = type === 'commit' ? objects.commit(oid) : undefined;
  const tag = type === 'tag' ? objects.tag(oid) : undefined;
  const message = (commit ?? tag)?.message;
  const [, role, part = ''] = /^(author|committer|tagger|creator)(name|email|date)?$/.exec(name) ?? [];
  const people = {
    author: commit?.author,
    committer: commit?.committer,
    tagger: tag?.tagger,
    creator: commit?.committer ?? tag?.tagger,
  };
  if (role) return aboutPerson(repo, people[role as keyof typeof people], part, style);
  switch (name) {
    case 'objectname':
      return spellId(repo, oid, name, style);
    case 'tree':
      return commit ? spellId(repo, commit.tree, name, style) : '';
    case 'parent':
      return (commit?.parents ?? []).map((parent) => spellId(repo, parent, name, style)).join(' ');
    case 'contents':
      return aboutMessage(message ?? '', style)?.slice(0, message === undefined ? 0 : undefined);
    case 'subject':
    case 'trailers':
      return aboutMessage(message ?? '', style ? `${name}:${style}` : name);
    case 'raw':
      if (style === 'size') return `${size}`;
      return style ? undefined : decode(objects.bodyAtOnce(oid, type));
    default: {
      const plain = {
        objecttype: type,
        objectsize: `${size}`,
        numparent: `${commit?.parents.length ?? ''}`,
        body: bodyOf(message ?? ''),
        tag: tag?.name ?? '',
        object: tag?.object ?? '',
        type: tag?.type ?? '',
      };
      return style || !Object.hasOwn(plain, name) ? undefined : plain[name as keyof typeof plain];
    }
  }
}

export function* fieldOf(repo: Repository, ref: string, field: string): Task<string> {
  const { objects, refs } = repo;
  const [, star, name, style = ''] = /^(\*?)([^:]*)(?::(.*))?$/s.exec(field) ?? [];
  if (name === 'refname')
    return (ref === 'HEAD' ? `(${labelDetached(repo)})` : spellRef(repo, ref, name, style)) + (star && '^{}');
  if (name === 'symref') return spellRef(repo, refs.targetOf(ref) ? refs.follow(ref) : '', name, style);
  if (name === 'HEAD') return ref === refs.follow('HEAD') ? '*' : ' ';
  if (name === 'worktreepath') return (ref.startsWith('refs/heads/') && holderOf(repo, shortName(ref))?.root) || '';
  if (name === 'upstream' || name === 'push') return yield* aboutRemote(repo, ref, name, style);
  const own = refs.resolve(ref) ?? NO_OID;
  const isTag = objects.typeOf(own) === 'tag';
  const text = aboutObject(repo, star && isTag ? objects.tag(own).object : own, name, style);
  if (text === undefined) throw fatal(`unknown field name: ${field}`);
  return star && !isTag ? '' : text;
}
