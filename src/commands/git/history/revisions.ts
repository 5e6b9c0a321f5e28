// Git's syntax for naming objects: `HEAD~2`, `v1^{tree}`, `@{u}`, `main:path`, `a..b`.

import { resolvePath } from '../../../fs/paths.ts';
import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal, type GitError } from '../errors.ts';
import { pushMirrorOf, upstreamOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { meaningsOf, shortName } from '../store/refs.ts';
import { entryAt } from '../store/trees.ts';
import { mergeBases, reachableFrom } from './ancestry.ts';
import { formatMoment, parseLimit } from './dates.ts';

export const ambiguousArgument = (text: string, reason: string): GitError =>
  fatal(
    `ambiguous argument '${text}': ${reason}\nUse '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'`,
  );

export const unknownRevision = (text: string): GitError =>
  ambiguousArgument(text, 'unknown revision or path not in the working tree.');

/** Puts the name of what was checked out earlier in the place of `-` or `@{-1}`. */
export function expandPrevious(repo: Repository, text: string): string {
  const [, back] = /^@\{-(\d+)\}$/.exec(text === '-' ? '@{-1}' : text) ?? [];
  if (!back) return text;
  return (
    repo.refs.log('HEAD').flatMap(({ message }) => /^checkout: moving from (\S+)/.exec(message)?.[1] ?? [])[
      Number(back) - 1
    ] ?? text
  );
}

/** The whole name of the reference that a revision names, where it names one. */
export function refOf(repo: Repository, text: string): string | undefined {
  const [, typed, kind] = /^(.*)@\{(u|upstream|push)\}$/i.exec(text) ?? [];
  if (typed === undefined) return repo.refs.expand(text === '@' ? 'HEAD' : expandPrevious(repo, text));
  const branch = /^(HEAD|@|)$/.test(typed) ? repo.branch : expandPrevious(repo, typed);
  if (!branch) throw fatal('HEAD does not point to a branch');
  const upstream = kind.toLowerCase() === 'push' ? pushMirrorOf(repo, branch) : upstreamOf(repo, branch);
  if (upstream) return upstream;
  if (!repo.refs.resolve(`refs/heads/${branch}`)) throw fatal(`no such branch: '${branch}'`);
  const merge = repo.config.get(`branch.${branch}.merge`);
  throw fatal(
    merge
      ? `upstream branch '${merge}' not stored as a remote-tracking branch`
      : `no upstream configured for branch '${branch}'`,
  );
}

/** The name of a local branch, where `@{-1}` or `@{u}` stands for one. */
export function expandBranchName(repo: Repository, text: string, kind = 'refs/heads/'): string {
  const ref = /@\{(u|upstream|push)\}$/i.test(text) ? refOf(repo, text) : undefined;
  return ref?.startsWith(kind) ? ref.slice(kind.length) : expandPrevious(repo, text);
}

function resolveName(repo: Repository, text: string, wantsCommit = text.includes('-g')): string | undefined {
  if (/^[\da-f]{40}$/i.test(text)) return text.toLowerCase();
  const ref = text === '-' ? undefined : refOf(repo, text);
  const isAmbiguous = ref && meaningsOf(text).filter((one) => repo.refs.resolve(one)).length > 1;
  if (isAmbiguous && repo.config.flag('core.warnAmbiguousRefs', true))
    repo.tell(`warning: refname '${text}' is ambiguous.`);
  if (ref) return repo.refs.resolve(ref);
  if (expandPrevious(repo, text) !== text && text !== '-') return resolveName(repo, expandPrevious(repo, text));
  const [, name, selector] = /^(.*)@\{([^-][^{]*)\}$/.exec(text) ?? [];
  if (selector) {
    const logged = name ? refOf(repo, name) : repo.refs.follow('HEAD');
    if (!logged) return undefined;
    const log = repo.refs.log(logged);
    const time = /^\d{1,8}$/.test(selector) ? undefined : parseLimit(selector, repo.proc.env.get('TZ'));
    const position = time === undefined ? Number(selector) : log.findIndex(({ who }) => who.time <= time);
    const oldest = log.at(-1);
    if (position === 0) return repo.refs.resolve(logged);
    if (position > 0 && position < log.length) return log[position].to;
    if (oldest && position < 0)
      repo.tell(`warning: log for '${name || shortName(logged)}' only goes back to ${formatMoment(oldest.who, 'rfc')}`);
    if (oldest && position <= log.length && oldest.from !== NO_OID) return oldest.from;
    if (oldest && position < 0) return oldest.to;
    throw fatal(`log for '${name || shortName(logged)}' ${oldest ? `only has ${log.length} entries` : 'is empty'}`);
  }
  const digits = /(?:^|-g)([\da-f]{4,39})$/i.exec(text)?.[1];
  const found = digits ? repo.objects.find(digits.toLowerCase()) : [];
  const fitting = found.length > 1 && wantsCommit ? found.filter((oid) => repo.objects.peel(oid, 'commit')) : found;
  if (found.length > 1 && fitting.length !== 1) throw fatal(`short object ID ${digits} is ambiguous`);
  return fitting[0];
}

function* searchMessages(repo: Repository, tips: string[], source: string): Task<string | undefined> {
  const isNegated = source.startsWith('!-');
  const pattern = yield* loadPattern(repo.proc, source.replace(/^!-|^!(?=!)/, ''), { dialect: 'extended' });
  return [...(yield* reachableFrom(repo.objects, tips))].find(
    (oid) => pattern.test(repo.objects.commit(oid).message) !== isNegated,
  );
}

function* resolvePathIn(repo: Repository, revision: string, typed: string): Task<string | undefined> {
  const fromTop = (path: string): string =>
    /^\.\.?(\/|$)/.test(path) ? resolvePath(`/${repo.prefix}`, path).slice(1) : path;
  if (revision) {
    const oid = yield* findObject(repo, revision);
    const tree = oid && repo.objects.peel(oid, 'tree');
    return tree && entryAt(repo.objects, tree, fromTop(typed))?.oid;
  }
  if (typed[0] === '/')
    return yield* searchMessages(
      repo,
      [...commitsOfRefs(repo, 'refs/'), ...(repo.head ? [repo.head] : [])],
      typed.slice(1),
    );
  const [, stage = 0, path] = /^(?:([0-3]):)?(.*)/s.exec(typed) ?? [];
  return (
    Number(stage) ? repo.index.conflicts.get(fromTop(path))?.[Number(stage) - 1] : repo.index.entries.get(fromTop(path))
  )?.oid;
}

const splitAtColon = (text: string): string[] | undefined => /^((?:[^:{]|\{[^}]*\})*):(.*)/s.exec(text)?.slice(1);

export function* findObject(repo: Repository, text: string): Task<string | undefined> {
  const { objects } = repo;
  const parts = splitAtColon(text);
  if (parts) return yield* resolvePathIn(repo, parts[0], parts[1]);
  const [name] = text.split(/[~^]/, 1);
  let oid = name
    ? resolveName(repo, name, /^(~|\^(?!\{)|\^\{commit)/.test(text.slice(name.length)) || undefined)
    : undefined;
  for (const [step, type, digits] of text.slice(name.length).matchAll(/\^\{([^}]*)\}|[~^](\d*)|./gs)) {
    if (!oid || !/^[~^]/.test(step)) return undefined;
    if (type?.[0] === '/') oid = yield* searchMessages(repo, [objects.peel(oid) ?? oid], type.slice(1));
    else if (type !== undefined) oid = type === 'object' ? oid : objects.peel(oid, type);
    else {
      const count = Number(digits || 1);
      oid = objects.peel(oid, 'commit');
      if (step[0] === '^' && oid && count > 0) oid = objects.commit(oid).parents[count - 1];
      for (let i = 0; step[0] === '~' && oid && i < count; i++) {
        oid = objects.commit(oid).parents[0];
        if (repo.proc.due(50)) yield;
      }
    }
  }
  return oid;
}

export function* findCommit(repo: Repository, text: string): Task<string | undefined> {
  const oid = yield* findObject(repo, text);
  return oid && repo.objects.peel(oid, 'commit');
}

/** As `findCommit`, and `A...B` means the one common ancestor of the two. */
export function* findStartPoint(repo: Repository, text: string): Task<string | undefined> {
  if (!text.includes('...')) return yield* findCommit(repo, text);
  const bases = (yield* findRange(repo, text))?.filter(({ excluded }) => excluded);
  return bases?.length === 1 ? bases[0].oid : undefined;
}

/** The object that a revision names, peeled to `type` where one is given. */
export function* requireObject(repo: Repository, text: string, type?: string, fault?: GitError): Task<string> {
  const oid = yield* findObject(repo, text);
  const peeled = oid && type ? repo.objects.peel(oid, type) : oid;
  if (peeled) return peeled;
  if (fault) throw fault;
  if (oid) throw fatal(`'${text}' is not a ${type}`);
  const [revision, path] = splitAtColon(text) ?? [];
  if (path === undefined) throw unknownRevision(text);
  if (!revision)
    throw fatal(
      `path '${path}' ${repo.fs.find(repo.absolute(path)) ? 'exists on disk, but not in the index' : 'does not exist (neither on disk nor in the index)'}`,
    );
  if (!(yield* findObject(repo, revision))) throw fatal(`invalid object name '${revision}'.`);
  throw fatal(
    `path '${path}' ${repo.fs.find(repo.absolute(path)) ? 'exists on disk, but not' : 'does not exist'} in '${revision}'`,
  );
}

export const commitsOfRefs = (repo: Repository, prefix: string): string[] =>
  [...repo.refs.list(prefix).values()].flatMap((oid) => repo.objects.peel(oid, 'commit') ?? []);

/** One end of a range. */
export interface Tip {
  readonly oid: string;
  readonly name: string;
  /** The reference's full name, where the tip comes from an option such as `--branches`. */
  readonly ref?: string;
  readonly excluded?: boolean;
  /** The tip was written on the left of `...`. */
  readonly left?: boolean;
}

export function* findRange(repo: Repository, text: string): Task<Tip[] | undefined> {
  const [, from, dots, to] = /^(.*?)(\.\.\.?)(.*)$/.exec(text) ?? [];
  if (dots && text !== '..' && !/^:|:\.?$|:.*\/$/.test(from)) {
    const [a, b] = [yield* findObject(repo, from || 'HEAD'), yield* findObject(repo, to || 'HEAD')];
    if (!a || !b) return from.includes(':') ? yield* findTip(repo, text) : undefined;
    if (dots === '..')
      return [
        { oid: a, name: from || 'HEAD', excluded: true },
        { oid: b, name: to || 'HEAD' },
      ];
    const bases = (yield* mergeBases(
      repo.objects,
      [yield* requireObject(repo, a, 'commit')],
      [yield* requireObject(repo, b, 'commit')],
    )).map((oid) => ({ oid, name: oid, excluded: true }));
    return [...bases, { oid: a, name: from || 'HEAD', left: true }, { oid: b, name: to || 'HEAD' }];
  }
  return yield* findTip(repo, text);
}

function* findTip(repo: Repository, text: string): Task<Tip[] | undefined> {
  const [, caret, name, suffix] = /^(\^?)(.*?)(\^(?:[!@]|-\d*))?$/s.exec(text) ?? [];
  const oid = yield* (suffix ? findCommit : findObject)(repo, name);
  if (!oid || !suffix) return oid ? [{ oid, name, excluded: caret === '^' }] : undefined;
  const all = repo.objects.commit(oid).parents.map((parent, at) => ({
    oid: parent,
    name: `${name}^${at + 1}`,
    excluded: (suffix !== '^@') !== (caret === '^'),
  }));
  const parents = suffix[1] === '-' ? all.filter((_, at) => at + 1 === Number(suffix.slice(2) || 1)) : all;
  if (suffix[1] === '-' && parents.length === 0) return undefined;
  return suffix === '^@' ? parents : [...parents, { oid, name }];
}

/** Tells revisions from the paths after them. `groups` has the tips of each operand. */
export function* splitOperands(
  repo: Repository,
  operands: readonly string[],
  dashes: number | undefined,
): Task<{ groups: Tip[][]; paths: string[] }> {
  const groups: Tip[][] = [];
  for (const operand of operands.slice(0, dashes)) {
    const range = yield* findRange(repo, operand);
    if (range && dashes === undefined && !repo.isBare && repo.fs.find(operand, false))
      throw ambiguousArgument(operand, 'both revision and filename');
    if (range) groups.push(range);
    else if (dashes === undefined) break;
    else throw fatal(`bad revision '${operand}'`);
  }
  const paths = operands.slice(groups.length);
  const stray =
    dashes === undefined
      ? paths.find(
          (path) =>
            !/[*?[]|^:\(/.test(path) &&
            !repo.fs.find(path.replace(/^:[!^]/, '').replace(/^:\//, () => `${repo.root}/`) || '.', false),
        )
      : undefined;
  if (stray?.includes(':')) yield* requireObject(repo, stray);
  if (stray !== undefined) throw unknownRevision(stray);
  return { groups, paths };
}
