// A commit in the formats of `--pretty`.
import { byteToText } from '../../../text/codec.ts';
import { displayWidth } from '../../../text/width.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/objects.ts';
import { type LogEntry, shortName } from '../store/refs.ts';
import { formatSignature, identityOf, type Signature } from '../store/signatures.ts';
import { COLORS, lines, type Paint, PLAIN } from '../wording.ts';
import { formatMoment } from './dates.ts';
import { bodyOf, slugOf, subjectOf, trailersOf } from './message.ts';

export interface Look {
  readonly format?: string;
  readonly date?: string;
  readonly abbrev?: number;
  readonly abbrevCommit?: boolean;
  readonly decorate?: string;
  readonly parents?: boolean;
  readonly paint?: Paint;
}

/** A commit, with how a walk came to it. */
export interface Visit {
  readonly commit: Commit;
  /** Its nearest ancestors among the commits that the walk shows. */
  parents: readonly string[];
  readonly left?: boolean;
  readonly reflog?: LogEntry & { readonly ref: string; readonly position: number };
}

const NAMED = ['oneline', 'short', 'medium', 'full', 'fuller', 'raw'];
const DATE_STYLES: Record<string, string> = {
  D: 'rfc',
  r: 'relative',
  t: 'unix',
  i: 'iso',
  I: 'iso-strict',
  s: 'short',
};
const PLACEHOLDER =
  /%([-+ ]?)(x[\da-fA-F]{2}|C\([^)]*\)|C(?:red|green|blue|reset)|(?:><|[<>])\(\d+(?:,[lm]?trunc)?\)|\((?:trailers|describe)[^)]*\)|[ac][nNeElLdDrtiIs]|g[dDsne]|G\?|(?:w|[<>]+)\|?\(|[HhTtPpsSfbBdDemnN%])/g;
const COLOR_CODES = new Map([...Object.entries(COLORS), ['black', '30'], ['white', '37'], ['dim', '2'], ['ul', '4']]);

/** `%C(bold red)` as an escape sequence. */
export function colorCode(words: string, paint: Paint): string {
  const names = words.split(/[ ,]+/);
  if ((paint === PLAIN && names[0] !== 'always') || words === 'auto') return '';
  return `\x1b[${names.flatMap((name) => COLOR_CODES.get(name) ?? []).join(';')}m`;
}

function fitColumn(text: string, column: string): string {
  const [, side, digits, cut] = /(.+)\((\d+),?(\w*)/.exec(column) ?? [];
  const width = Math.min(Number(digits), 16_384);
  const padding = ' '.repeat(Math.max(0, width - displayWidth(text)));
  const before = side === '<' ? 0 : side === '>' ? padding.length : padding.length >> 1;
  if (!cut || displayWidth(text) <= width) return padding.slice(0, before) + text + padding.slice(before);
  const head = cut === 'trunc' ? width - 2 : cut === 'mtrunc' ? (width >> 1) - 1 : 0;
  return `${text.slice(0, head)}..${text.slice(text.length - (width - 2 - head))}`;
}

export class Pretty {
  readonly #repo: Repository;
  readonly #look: Look;
  readonly #paint: Paint;
  readonly #template: string | undefined;
  #decorations: Map<string, string[]> | undefined;
  readonly name: string;
  /** A newline ends each commit, rather than standing between two. */
  readonly terminates: boolean;

  constructor(repo: Repository, look: Look) {
    const given = look.format === 'reference' ? `%h (%s, %a${look.date ? 'd' : 's'})` : (look.format ?? 'medium');
    const format = (/^[\w-]+$/.test(given) && repo.config.get(`pretty.${given}`)) || given;
    this.#repo = repo;
    this.#look = look;
    this.#paint = look.paint ?? PLAIN;
    this.name = NAMED.includes(format) ? format : 'template';
    if (this.name === 'template' && !/^t?format:|%|^$/.test(format)) throw fatal(`invalid --pretty format: ${format}`);
    this.#template = this.name === 'template' ? format.replace(/^t?format:/, '') : undefined;
    this.terminates = this.name === 'oneline' || (this.name === 'template' && !format.startsWith('format:'));
  }

  get isEmpty(): boolean {
    return this.#template === '';
  }

  /** `mark` goes before the id, and `note` after it. */
  format(visit: Visit, mark = '', note = ''): string {
    if (this.#template !== undefined) return this.#expand(this.#template, visit);
    const { commit, reflog } = visit;
    const { abbrevCommit, decorate, parents } = this.#look;
    const ids = [commit.oid, ...(parents ? visit.parents : [])]
      .map((oid) => (abbrevCommit ? this.#short(oid) : oid))
      .join(' ');
    const title =
      this.#paint(COLORS.yellow, `${this.name === 'oneline' ? '' : 'commit '}${mark}${ids}${note}`) +
      (decorate ? this.#placeholder('d', visit) : '');
    if (this.name === 'oneline') return `${title} ${this.#expand(reflog ? '%gD: %gs' : '%s', visit)}`;
    const origin = reflog ? this.#expand('Reflog: %gD (%gn <%ge>)%nReflog message: %gs%n', visit) : '';
    const message = (this.name === 'short' ? subjectOf(commit.message) : commit.message).replace(/^\n+/, '').trimEnd();
    const expandTabs = (line: string): string =>
      line.split('\t').reduce((done, next) => done + ' '.repeat(8 - (displayWidth(done) % 8)) + next);
    const body = lines(
      message.split('\n'),
      (line) => `    ${/raw|short/.test(this.name) ? line : expandTabs(line.trimEnd())}`,
    );
    return `${title}\n${origin}${lines(this.#fields(commit))}${message && `\n${body}`}`;
  }

  #fields({ tree, parents, author, committer }: Commit): string[] {
    if (this.name === 'raw')
      return [
        `tree ${tree}`,
        ...parents.map((oid) => `parent ${oid}`),
        `author ${formatSignature(author)}`,
        `committer ${formatSignature(committer)}`,
      ];
    const merge = parents.length > 1 ? [`Merge: ${parents.map((oid) => this.#short(oid)).join(' ')}`] : [];
    if (this.name === 'fuller')
      return [
        ...merge,
        `Author:     ${identityOf(author)}`,
        `AuthorDate: ${this.date(author)}`,
        `Commit:     ${identityOf(committer)}`,
        `CommitDate: ${this.date(committer)}`,
      ];
    const last =
      this.name === 'full'
        ? [`Commit: ${identityOf(committer)}`]
        : this.name === 'medium'
          ? [`Date:   ${this.date(author)}`]
          : [];
    return [...merge, `Author: ${identityOf(author)}`, ...last];
  }

  date(who: Signature, style = this.#look.date ?? this.#repo.config.get('log.date')): string {
    return formatMoment(who, style, this.#repo.proc.env.get('TZ'));
  }

  #short(oid: string): string {
    return this.#repo.objects.abbreviate(oid, this.#look.abbrev);
  }

  #expand(template: string, visit: Visit): string {
    let [text, done, column] = ['', 0, ''];
    for (const { 0: whole, 1: sign, 2: code, index } of template.matchAll(PLACEHOLDER)) {
      text += template.slice(done, index);
      done = index + whole.length;
      if (/^[<>].*\)/.test(code)) column = code;
      else if (code[0] === 'C') text += colorCode(code.replace(/^C\(?|\)$/g, ''), this.#paint);
      else {
        const value = this.#placeholder(code, visit);
        if (sign === '-' && !value) text = text.replace(/\n+$/, '');
        text += (value && { '+': '\n', ' ': ' ' }[sign]) || '';
        text += column ? fitColumn(value, column) : value;
        column = '';
      }
    }
    return text + template.slice(done);
  }

  #placeholder(code: string, { commit, parents, left, reflog }: Visit): string {
    const { oid, tree, message } = commit;
    if (code[0] === 'x') return byteToText(Number.parseInt(code.slice(1), 16));
    if (code[0] === 'a' || code[0] === 'c')
      return this.#about(code[0] === 'a' ? commit.author : commit.committer, code[1]);
    if (code[0] === 'g' && !reflog) return '';
    if (code[0] === 'g' && reflog) {
      if (code !== 'gd' && code !== 'gD') return code === 'gs' ? reflog.message : this.#about(reflog.who, code[1]);
      return `${code === 'gd' ? shortName(reflog.ref) : reflog.ref}@{${this.#look.date ? this.date(reflog.who) : reflog.position}}`;
    }
    if (/^\(trailers(:(key=[\w-]+|valueonly|only|unfold|,)*)?\)/.test(code)) {
      const key = /key=([\w-]+)/.exec(code)?.[1].toLowerCase();
      const trailers = trailersOf(message).filter((line) => !key || line.toLowerCase().startsWith(`${key}:`));
      return lines(trailers, (line) => (code.includes('valueonly') ? line.replace(/^.*?: /, '') : line));
    }
    switch (code) {
      case 'H':
        return oid;
      case 'h':
        return this.#short(oid);
      case 'T':
        return tree;
      case 't':
        return this.#short(tree);
      case 'P':
        return parents.join(' ');
      case 'p':
        return parents.map((parent) => this.#short(parent)).join(' ');
      case 's':
        return subjectOf(message);
      case 'f':
        return slugOf(message);
      case 'b':
        return bodyOf(message);
      case 'B':
        return message;
      case 'D':
        return this.#decorationsOf(oid);
      case 'd':
        return this.#decorationsOf(oid).replace(/.+/, ' ($&)');
      case 'm':
        return left ? '<' : '>';
      case 'n':
        return '\n';
      case '%':
        return '%';
      case 'e':
        return '';
      default:
        throw fatal(`the placeholder %${code} is not supported`);
    }
  }

  #about(who: Signature, letter: string): string {
    if (/n/i.test(letter)) return who.name;
    if (/[el]/i.test(letter)) return /e/i.test(letter) ? who.email : who.email.split('@')[0];
    return this.date(who, DATE_STYLES[letter]);
  }

  #decorationsOf(oid: string): string {
    const { refs, objects, head } = this.#repo;
    if (!this.#decorations) {
      const current = refs.targetOf('HEAD');
      const spell = (ref: string): string =>
        this.#look.decorate === 'full' || ref === 'refs/stash' ? ref : shortName(ref);
      const labels = [...refs.list()]
        .reverse()
        .filter(([ref]) => ref !== current && /^refs\/(heads|tags|remotes|stash)/.test(ref))
        .map(([ref, target]) => [
          objects.peel(target) ?? target,
          (ref.startsWith('refs/tags/') ? 'tag: ' : '') + spell(ref),
        ]);
      this.#decorations = new Map(head ? [[head, [current ? `HEAD -> ${spell(current)}` : 'HEAD']]] : []);
      for (const [target, label] of labels)
        this.#decorations.set(target, [...(this.#decorations.get(target) ?? []), label]);
    }
    return this.#decorations.get(oid)?.join(', ') ?? '';
  }
}

/** `1a2b3c4 Subject` */
export const oneline = ({ objects }: Repository, oid: string): string =>
  `${objects.abbreviate(oid)} ${subjectOf(objects.commit(oid).message)}`;
