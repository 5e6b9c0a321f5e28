// A commit in the formats of `--pretty`.

import type { Task } from '../../../kernel/index.ts';
import { OptionParser } from '../../../kernel/index.ts';
import { byteToText, decode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import { displayWidth } from '../../../text/width.ts';
import type { Paint } from '../colors.ts';
import { COLORS, PLAIN } from '../colors.ts';
import { terminalWidth } from '../columns.ts';
import { fatal } from '../errors.ts';
import { withOpposites } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import type { Config } from '../store/config.ts';
import { spellIn } from '../store/encodings.ts';
import type { Signature } from '../store/signatures.ts';
import { identityOf } from '../store/signatures.ts';
import { lines } from '../wording.ts';
import { formatMoment } from './dates.ts';
import type { DecorationSettings } from './decorations.ts';
import { findDecorations, formatDecorations } from './decorations.ts';
import { formatMail } from './mail.ts';
import { mapIdentity, withMailmap } from './mailmap.ts';
import { bodyOf, slugOf, subjectOf } from './message.ts';
import { DESCRIBE_OPTIONS, nearestName } from './naming.ts';
import { readNotes } from './notes.ts';
import { expandTemplate } from './template.ts';
import { formatTrailers } from './trailers.ts';
import type { CommitVisit } from './visits.ts';

export interface PrettySettings extends DecorationSettings {
  readonly format?: string;
  readonly date?: string;
  readonly abbrev?: number;
  readonly abbrevCommit?: boolean;
  /** Whether the built-in formats show references. */
  readonly decorates?: boolean;
  readonly parents?: boolean;
  readonly useMailmap?: boolean;
  readonly expandTabs?: number;
  readonly encoding?: string;
  /** The references whose notes show. */
  readonly notesRefs?: readonly string[];
  readonly paint?: Paint;
}

const NAMED = ['raw', 'medium', 'short', 'email', 'mboxrd', 'fuller', 'full', 'oneline', 'reference'];
const DATE_STYLES: Record<string, string> = {
  D: 'rfc',
  r: 'relative',
  t: 'unix',
  i: 'iso',
  I: 'iso-strict',
  s: 'short',
  h: 'human',
};

/** Resolves a format's name, or the start of one, through the `pretty.NAME` settings. */
function resolveFormat(config: Config, given: string, seen: string[] = []): string {
  if (/^t?format:|%|^$/.test(given)) return given;
  const aliases = config.settings.flatMap(({ key }) => /^pretty\.(.*)/.exec(key)?.[1] ?? []);
  const [name] = [...NAMED, ...aliases]
    .filter((one) => one.startsWith(given.toLowerCase()))
    .sort((a, b) => a.length - b.length);
  if (!name) throw fatal(`invalid --pretty format: ${given}`);
  if (seen.includes(name))
    throw fatal(`invalid --pretty format: '${seen[0]}' references an alias which points to itself`);
  return NAMED.includes(name) ? name : resolveFormat(config, config.get(`pretty.${name}`) ?? '', [...seen, name]);
}

export class Pretty {
  readonly #repo: Repository;
  readonly #look: PrettySettings;
  readonly #paint: Paint;
  readonly #template: string | undefined;
  #decorations: Map<string, string[]> | undefined;
  #notes: [ref: string, notes: Map<string, string>][] | undefined;
  /** What each `%(describe)` of the template gives for the next commit. */
  readonly #descriptions = new Map<string, string>();
  readonly name: string;
  /** A newline ends each commit, rather than standing between two. */
  readonly terminates: boolean;

  constructor(repo: Repository, look: PrettySettings) {
    const resolved = resolveFormat(repo.config, look.format ?? 'medium');
    const format = resolved === 'reference' ? `%C(auto)%h (%s, %a${look.date ? 'd' : 's'})` : resolved;
    this.#repo = repo;
    this.#look = look;
    this.#paint = look.paint ?? PLAIN;
    this.name = NAMED.includes(format) ? format : 'template';
    this.#template = this.name === 'template' ? format.replace(/^t?format:/, '') : undefined;
    this.terminates = this.name === 'oneline' || (this.name === 'template' && !format.startsWith('format:'));
  }

  get isEmpty(): boolean {
    return this.#template === '';
  }

  /**
   * Computes the placeholders that must search history, such as `%(describe)`. Call it before `format`, which cannot
   * pause.
   */
  *prepare({ oid }: Commit): Task {
    for (const [, code, options = ''] of this.#template?.matchAll(/%[-+ ]?(\(describe(?::([^)]*))?\))/g) ?? []) {
      const args = options
        .split(',')
        .filter(Boolean)
        .map((one) => `--${one.replace(/^tags=(?:(true|yes)|.*)/, (_, yes) => (yes ? 'tags' : 'no-tags'))}`);
      const settings = new OptionParser(withOpposites(DESCRIBE_OPTIONS)).parse(args).values;
      this.#descriptions.set(code, (yield* nearestName(this.#repo, oid, settings)) ?? '');
    }
  }

  /**
   * Formats a commit. `mark` goes before its id and `note` after it, and `indent` is the width of the graph beside it.
   */
  format(visit: CommitVisit, mark = '', note = '', indent = 0): string {
    const { config } = this.#repo;
    const encoding = this.#look.encoding ?? config.get('i18n.logOutputEncoding') ?? config.get('i18n.commitEncoding');
    const text =
      this.#template === undefined ? this.#builtIn(visit, mark, note) : this.#expand(this.#template, visit, indent);
    return spellIn(encoding === 'none' ? visit.commit.encoding : encoding, text);
  }

  date(who: Signature, style = this.#look.date ?? this.#repo.config.get('log.date')): string {
    return formatMoment(who, style, this.#repo.proc.env.get('TZ'));
  }

  #builtIn(visit: CommitVisit, mark: string, note: string): string {
    const { reflog } = visit;
    const { abbrevCommit, decorates, parents, useMailmap } = this.#look;
    const commit = useMailmap && this.name !== 'raw' ? withMailmap(this.#repo, visit.commit) : visit.commit;
    if (this.name === 'email' || this.name === 'mboxrd') return formatMail(commit, 'PATCH');
    const ids = [commit.oid, ...(parents ? visit.parents : [])]
      .map((oid) => (abbrevCommit ? this.#short(oid) : oid))
      .join(' ');
    const title =
      this.#paint(COLORS.yellow, `${this.name === 'oneline' ? '' : 'commit '}${mark}${ids}${note}`, 'commit') +
      (visit.source ? `\t${visit.source}` : '') +
      (decorates ? this.#placeholder('d', visit, this.#paint) : '');
    const notes = lines(
      this.#notesOf(commit.oid),
      ([ref, text]) => {
        const label = ref === 'refs/notes/commits' ? '' : ` (${ref.replace(/^refs\/(notes\/)?/, '')})`;
        return `\nNotes${label}:\n${lines(splitLines(text), (line) => `    ${line}`)}`;
      },
      '',
    );
    if (this.name === 'oneline') return `${title} ${this.#expand(reflog ? '%gD: %gs' : '%s', visit)}${notes}`;
    const origin = reflog ? this.#expand('Reflog: %gD (%gn <%ge>)%nReflog message: %gs%n', visit) : '';
    const whole = commit.message.replace(/^\s*\n/, '').trimEnd();
    const message = this.name === 'short' ? whole.replace(/\n\s*\n.*/s, '') : whole;
    const { expandTabs: stop = /raw|short/.test(this.name) ? 0 : 8 } = this.#look;
    const expandTabs = (line: string): string =>
      line.split('\t').reduce((done, next) => done + ' '.repeat(stop - (displayWidth(done) % stop)) + next);
    const body = lines(message.split('\n'), (line) => `    ${stop > 0 ? expandTabs(line.trimEnd()) : line.trimEnd()}`);
    return `${title}\n${origin}${lines(this.#fields(commit, visit.parents))}${message && `\n${body}`}${notes}`;
  }

  #fields({ oid, author, committer }: Commit, parents: readonly string[]): string[] {
    if (this.name === 'raw') return decode(this.#repo.objects.bodyAtOnce(oid, 'commit')).split('\n\n', 1);
    const merge = parents.length > 1 ? [`Merge: ${parents.map((one) => this.#short(one)).join(' ')}`] : [];
    if (this.name === 'fuller')
      return [
        ...merge,
        `Author:     ${identityOf(author)}`,
        `AuthorDate: ${this.date(author)}`,
        `Commit:     ${identityOf(committer)}`,
        `CommitDate: ${this.date(committer)}`,
      ];
    const last: string[] = [];
    if (this.name === 'full') last.push(`Commit: ${identityOf(committer)}`);
    if (this.name === 'medium') last.push(`Date:   ${this.date(author)}`);
    return [...merge, `Author: ${identityOf(author)}`, ...last];
  }

  #short(oid: string): string {
    return this.#repo.objects.abbreviate(oid, this.#look.abbrev);
  }

  #notesOf(oid: string): [ref: string, text: string][] {
    this.#notes ??= (this.#look.notesRefs ?? []).map((ref) => [ref, readNotes(this.#repo, ref)]);
    return this.#notes
      .filter(([, notes]) => notes.has(oid))
      .map(([ref, notes]) => [ref, decode(this.#repo.objects.bodyAtOnce(notes.get(oid) as string, 'blob'))]);
  }

  #expand(template: string, visit: CommitVisit, indent = 0): string {
    const page = { paint: this.#paint, width: terminalWidth(this.#repo), indent };
    return expandTemplate(template, (code, paint) => this.#placeholder(code, visit, paint), page);
  }

  #placeholder(code: string, visit: CommitVisit, paint: Paint): string | undefined {
    const { commit, parents } = visit;
    const { oid, tree, message } = commit;
    switch (code[0]) {
      case 'x':
        return byteToText(Number.parseInt(code.slice(1), 16));
      case 'a':
        return this.#about(commit.author, code[1]);
      case 'c':
        return this.#about(commit.committer, code[1]);
      case 'g':
        return this.#aboutReflog(visit, code[1]);
      case 'G':
        if (/^gpgsig /m.test(decode(this.#repo.objects.bodyAtOnce(oid, 'commit'))))
          throw fatal('signatures cannot be checked');
        return { '?': 'N', T: 'undefined' }[code[1]] ?? '';
      case '(':
        return code.startsWith('(describe')
          ? this.#descriptions.get(code)
          : formatTrailers(message, code.replace(/^\(trailers:?|\)$/g, ''));
      case 'H':
        return paint(COLORS.yellow, oid, 'commit');
      case 'h':
        return paint(COLORS.yellow, this.#short(oid), 'commit');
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
      case 'S':
        return visit.source;
      case 'f':
        return slugOf(message);
      case 'b':
        return bodyOf(message);
      case 'B':
        return message;
      case 'N':
        return lines(this.#notesOf(oid), ([, text]) => text, '');
      case 'm':
        return visit.mark ?? (visit.left ? '<' : '>');
      case 'n':
        return '\n';
      case 'e':
        return commit.encoding ?? '';
      default:
        this.#decorations ??= findDecorations(this.#repo, this.#look);
        return formatDecorations(
          this.#repo,
          this.#decorations.get(oid) ?? [],
          this.#look.decorate === 'full',
          paint,
          code === 'd' ? [' (', ')'] : ['', ''],
        );
    }
  }

  #aboutReflog({ reflog }: CommitVisit, letter: string): string {
    if (!reflog || letter === 's') return reflog?.message ?? '';
    if (!/d/i.test(letter)) return this.#about(reflog.who, letter);
    const name = letter === 'd' ? this.#repo.refs.shorten(reflog.ref, false) : reflog.ref;
    return `${name}@{${(reflog.byDate ?? this.#look.date) ? this.date(reflog.who) : reflog.position}}`;
  }

  #about(person: Signature, letter: string): string {
    const who = /[NEL]/.test(letter) ? mapIdentity(this.#repo, person) : person;
    if (/n/i.test(letter)) return who.name;
    if (/[el]/i.test(letter)) return /e/i.test(letter) ? who.email : who.email.split('@')[0];
    return this.date(who, DATE_STYLES[letter]);
  }
}

/** A commit's short id and subject, as in `1a2b3c4 Subject`. */
export const oneline = ({ objects }: Repository, oid: string): string =>
  `${objects.abbreviate(oid)} ${subjectOf(objects.commit(oid).message)}`;
