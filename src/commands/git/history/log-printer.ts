// Prints commits one after another, with their changes and the graph.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { splitAfterNewlines } from '../../../text/lines.ts';
import { formatCombined } from '../diff/combined.ts';
import { compareTrees, type Delta } from '../diff/deltas.ts';
import { DIFF_DEFAULTS, DIFF_OPTIONS, wantsOutput, wantsPatch, wantsStat, withLinePrefix } from '../diff/options.ts';
import { formatDeltas, refine } from '../diff/report.ts';
import { fatal } from '../errors.ts';
import { checkExclusive } from '../options.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import type { CommandLineDetails } from '../subcommand.ts';
import { integer } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { Pathspec } from '../work/pathspec.ts';
import { parseLimit } from './dates.ts';
import { DECORATION_OPTIONS } from './decorations.ts';
import { Graph } from './graph.ts';
import { shownNotesRefs } from './notes.ts';
import { Pretty } from './pretty.ts';
import { refOf, unknownRevision } from './revisions.ts';
import type { CommitVisit, WalkedCommit } from './visits.ts';
import { commitFilter, WALK_OPTIONS } from './walk-options.ts';

export const LOG_OPTIONS = {
  format: {
    value: 'FORMAT',
    group: 'format',
    help: 'oneline, short, medium, full, fuller, raw, reference or a template',
  },
  pretty: { value: 'FORMAT', implied: 'medium', group: 'format', help: 'the same as --format' },
  oneline: { group: 'format', help: 'show a short id and the subject' },
  abbrevCommit: { group: 'ids', help: "shorten commits' ids" },
  noAbbrevCommit: { group: 'ids', help: 'show whole ids' },
  noAbbrev: { group: 'ids', help: 'show whole ids everywhere' },
  relativeDate: { help: 'the same as --date=relative' },
  encoding: { value: 'NAME', help: 'print messages in this encoding' },
  expandTabs: { value: 'N', implied: '8', parse: integer, help: 'turn tabs in messages into blanks' },
  notes: { long: ['notes', 'show-notes'], value: 'NAME', implied: '', repeats: true, help: 'show notes' },
  noRoot: { help: 'show no changes for a first commit' },
  diffMerges: {
    value: 'WAY',
    choices: ['off', 'none', 'on', 'm', 'separate', '1', 'first-parent', 'c', 'combined', 'cc', 'dense-combined'],
    help: 'compare merges in this way',
  },
  fullDiff: { help: 'show the changes to all files, whatever the paths' },
  date: { value: 'STYLE', help: 'relative, local, iso, iso-strict, rfc, short, raw, unix or format:TEXT' },
  ...DECORATION_OPTIONS,
  graph: { help: 'draw the lines of history' },
  parents: { help: 'show parents too' },
  leftRight: { help: 'mark the side of A...B that a commit is on' },
  walkReflogs: { long: ['walk-reflogs'], short: 'g', help: 'walk the reflog' },
  eachParent: { short: 'm', long: false, help: 'compare a merge with each parent' },
  cc: { short: 'c', help: 'compare a merge with all parents at once' },
  ...WALK_OPTIONS,
  ...DIFF_OPTIONS,
} as const;

export type LogSettings = OptionValues<typeof LOG_OPTIONS> & { readonly showsNoNotes?: boolean };

export const LOG_DEFAULTS = { ...DIFF_DEFAULTS, abbrevCommit: 'log.abbrevCommit' };

/** Completes the parsed options with those that others imply, and with those that are on by default. */
export function logSettings(
  repo: Repository,
  options: LogSettings,
  { isOff }: Pick<CommandLineDetails<typeof LOG_OPTIONS>, 'isOff'>,
): LogSettings {
  const way =
    options.diffMerges === 'on' || options.diffMerges === 'm'
      ? (LOG_OPTIONS.diffMerges.choices.find((one) => one === repo.config.get('log.diffMerges')) ?? 'separate')
      : options.diffMerges;
  const cc = way ? /^(c|cc|.*combined)$/.test(way) : options.cc;
  return {
    ...options,
    cc,
    eachParent: way ? way === 'separate' : options.eachParent,
    diffMerges: way ?? (isOff('diffMerges') ? 'off' : undefined),
    patch: options.patch || ((cc || /^(separate|1|first-parent)$/.test(way ?? '')) && !wantsOutput(options)),
    abbrev: options.noAbbrev ? 40 : options.abbrev,
    date: options.relativeDate ? 'relative' : options.date,
    expandTabs: isOff('expandTabs') ? 0 : options.expandTabs,
    noRoot: options.noRoot || !(isOff('noRoot') || repo.config.flag('log.showRoot', true)),
    useMailmap: options.useMailmap || (!isOff('useMailmap') && repo.config.flag('log.mailmap', true)),
    showsNoNotes: isOff('notes'),
  };
}

export class LogPrinter {
  readonly #repo: Repository;
  readonly #settings: LogSettings;
  readonly #graph: Graph | undefined;
  readonly pretty: Pretty;
  /** How many commits it has printed. */
  count = 0;
  /** The exit status, which becomes 2 once `--check` has found a fault. */
  status = 0;
  /** What was last printed about a commit. */
  #previous: string | undefined;

  constructor(repo: Repository, settings: LogSettings) {
    const { oneline } = settings;
    const format = settings.format ?? settings.pretty ?? (oneline ? 'oneline' : repo.config.get('format.pretty'));
    const configured = format === 'raw' ? 'no' : (repo.config.get('log.decorate') ?? 'auto');
    const decorate =
      settings.decorate ??
      DECORATION_OPTIONS.decorate.choices.find((one) => one === configured) ??
      (/^(true|yes|on|1)$/.test(configured) ? 'short' : 'no');
    const decorates = decorate === 'auto' ? !!repo.proc.fds.find(1)?.terminal : decorate !== 'no';
    const showsUsualNotes = !settings.showsNoNotes && (format === undefined || /%[-+ ]?N/.test(format));
    this.#repo = repo;
    this.#settings = settings;
    this.#graph = settings.graph ? new Graph() : undefined;
    this.pretty = new Pretty(repo, {
      ...settings,
      format,
      notesRefs: shownNotesRefs(repo, settings.notes.length === 0 && showsUsualNotes ? [''] : settings.notes),
      abbrevCommit: !settings.noAbbrevCommit && (settings.abbrevCommit || oneline) && format !== 'raw',
      decorate,
      decorates: decorates && !settings.noDecorate,
      paint: repo.painter('diff', settings),
    });
  }

  /** Prints one commit. `drawn` tells to which of its parents the graph draws a line. */
  *print(stop: WalkedCommit, drawn: (oid: string) => boolean = () => true): Task {
    const settings = this.#settings;
    const { parents } = stop.commit;
    const compares = (wantsOutput(settings) && !settings.noPatch) || settings.diffFilter;
    const width = this.#graph ? this.#place(this.#graph, stop, drawn) : 0;
    if (this.#repo.proc.due(50)) yield;
    yield* this.pretty.prepare(stop.commit);
    if (stop.lineChanges !== undefined) return this.#emit(stop, settings.noPatch ? '' : `\n${stop.lineChanges}`);
    const takesFirst = settings.diffMerges ? /^(1|first-parent)$/.test(settings.diffMerges) : settings.firstParent;
    if (
      !compares ||
      (parents.length === 0 && settings.noRoot) ||
      (parents.length > 1 && !takesFirst && !settings.eachParent)
    ) {
      if (compares && settings.cc && parents.length > 1)
        this.#emit(stop, `\n${yield* this.#combined(stop)}`.slice(Number(this.pretty.isEmpty)));
      else if (!settings.diffFilter) this.#emit(stop, '');
      return;
    }
    const isSplit = parents.length > 1 && !takesFirst;
    for (const parent of isSplit ? parents : [parents[0]]) {
      const deltas = yield* this.#deltas(stop, parent);
      if (deltas.length === 0 && settings.diffFilter) continue;
      const changes = yield* formatDeltas(this.#repo, deltas, settings, width);
      if (settings.check && changes) this.status = 2;
      const divides =
        (changes || (settings.check && deltas.length > 0)) && this.pretty.name !== 'oneline' && !this.pretty.isEmpty;
      const divider = divides ? `${wantsStat(settings) && wantsPatch(settings) ? '---' : ''}\n` : '';
      this.#emit(
        stop,
        divider + changes,
        isSplit ? ` (from ${settings.oneline ? this.#repo.objects.abbreviate(parent) : parent})` : '',
      );
    }
  }

  /** Prints something that is no commit, such as a tag. */
  printOther(text: string): void {
    this.#repo.print(this.#previous === undefined ? text : `\n${text}`);
    this.#previous = text;
  }

  #place(graph: Graph, { commit, parents }: WalkedCommit, drawn: (oid: string) => boolean): number {
    graph.place(commit.oid, parents.slice(0, this.#settings.firstParent ? 1 : undefined).filter(drawn));
    return graph.width;
  }

  *#deltas({ commit, matches }: WalkedCommit, parent: string | undefined): Task<Delta[]> {
    return yield* refine(
      this.#repo,
      yield* compareTrees(this.#repo.objects, parent, commit.oid, this.#settings.fullDiff ? undefined : matches),
      this.#settings,
      parent,
    );
  }

  *#combined(stop: WalkedCommit): Task<string> {
    const settings = this.#settings;
    const sides: Delta[][] = [];
    for (const parent of stop.commit.parents) sides.push(yield* this.#deltas(stop, parent));
    const namesOnly = settings.nameOnly || settings.nameStatus;
    let text = namesOnly
      ? ''
      : yield* formatDeltas(this.#repo, sides[0], { ...settings, patch: false, unified: undefined });
    for (const { path, after } of sides[0]) {
      const deltas = sides.flatMap((side) => side.find((delta) => delta.path === path) ?? []);
      if (deltas.length < sides.length) continue;
      if (namesOnly)
        text +=
          (settings.nameOnly ? '' : `${lines(deltas, ({ status }) => status, '')}\t`) +
          this.#repo.record(path, settings.nul);
      else if (wantsPatch(settings))
        text += yield* formatCombined(
          this.#repo,
          path,
          deltas.map(({ before }) => before),
          after,
        );
    }
    return text;
  }

  #emit(stop: WalkedCommit, changes: string, note = ''): void {
    const { pretty } = this;
    const graph = this.#graph;
    const end = this.#settings.nul ? '\0' : '\n';
    const side = markOf(stop, this.#settings);
    const message = pretty.format(stop, side && !graph ? `${side} ` : '', note, graph?.width);
    const terminator = pretty.terminates && !pretty.isEmpty ? end : '';
    let text =
      this.#previous === undefined || pretty.terminates
        ? ''
        : (graph && this.#previous.endsWith('\n') ? graph.gap() : '') + end;
    this.#previous = message;
    this.count++;
    if (graph) {
      const { lead, rows } = graph.draw({ '-': 'o', '+': '*', '': '*' }[side] ?? side);
      const closed = message.endsWith('\n');
      text +=
        lines(lead) +
        lines(message ? splitAfterNewlines(message) : [''], (line) => (rows.shift() ?? graph.filler) + line, '');
      if (rows.length > 0) text += closed ? lines(rows) : `\n${rows.join('\n')}`;
      text +=
        (terminator && closed ? graph.filler : '') +
        terminator +
        lines(splitAfterNewlines(changes), (line) => graph.filler + line, '');
    } else text += message + terminator + changes;
    this.#repo.print(withLinePrefix(text, this.#settings));
  }
}

/** The sign before a commit's id, if it has one. */
export function markOf(
  { mark, left }: CommitVisit,
  { leftRight, cherryMark, cherry }: Pick<LogSettings, 'leftRight' | 'cherryMark' | 'cherry'>,
): string {
  if (mark) return mark;
  if (leftRight) return left ? '<' : '>';
  return cherryMark || cherry ? '+' : '';
}

/** The entries of one reflog. `main@{2}` and `main@{yesterday}` start further back. */
function reflogStops(repo: Repository, typed: string): WalkedCommit[] {
  const [, given, selector] = /^(.*?)(?:@\{([^-u].*)\})?$/.exec(typed) ?? [];
  const name = given || repo.refs.follow('HEAD');
  const ref = refOf(repo, name);
  if (!ref)
    throw name === 'HEAD'
      ? fatal(`your current branch '${repo.branch}' does not have any commits yet`)
      : unknownRevision(name);
  const byDate = selector ? !/^\d{1,8}$/.test(selector) : undefined;
  const until = byDate ? parseLimit(selector, repo.proc.env.get('TZ')) : Infinity;
  return repo.refs.log(ref).flatMap((entry, position): WalkedCommit | [] => {
    if (entry.to === NO_OID || entry.who.time > until || position < Number(byDate ? 0 : selector)) return [];
    const commit = repo.objects.commit(entry.to);
    return {
      commit,
      parents: commit.parents,
      matches: () => true,
      reflog: { ...entry, ref: name === 'stash' ? ref : name, position, byDate },
    };
  });
}

export function* printReflog(
  repo: Repository,
  names: readonly string[],
  settings: LogSettings,
  paths: string[] = [],
): Task {
  checkExclusive({ '--walk-reflogs': true, '--graph': settings.graph, '--reverse': settings.reverse });
  const printer = new LogPrinter(repo, settings);
  const accepts = yield* commitFilter(repo, settings);
  const { matches, isEmpty } = new Pathspec(repo, paths);
  const all = names.flatMap((name) => reflogStops(repo, name));
  if (names.length > 1) all.sort((a, b) => (b.reflog?.who.time ?? 0) - (a.reflog?.who.time ?? 0));
  const stops: WalkedCommit[] = [];
  for (const stop of all.filter(({ commit, reflog }) =>
    accepts({ ...commit, committer: { ...commit.committer, time: reflog?.who.time ?? 0 } }, reflog?.message),
  ))
    if (isEmpty || (yield* compareTrees(repo.objects, stop.parents[0], stop.commit.oid, matches)).length > 0)
      stops.push({ ...stop, matches });
  for (const stop of stops.slice(settings.skip).slice(0, settings.maxCount)) yield* printer.print(stop);
}

/** Prints the reflogs that a command line names, or HEAD's. */
export function* printReflogsOf(
  repo: Repository,
  settings: LogSettings,
  operands: string[],
  { dashes }: { dashes: number | undefined },
): Task {
  const firstPath =
    dashes ?? operands.findIndex((word) => !word.includes('@{') && !refOf(repo, word) && repo.fs.find(word));
  const names = settings.all ? repo.refs.logged() : operands.slice(0, firstPath < 0 ? undefined : firstPath);
  yield* printReflog(
    repo,
    names.length > 0 ? names : ['HEAD'],
    settings,
    firstPath < 0 ? [] : operands.slice(firstPath),
  );
}
