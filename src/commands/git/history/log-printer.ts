// Prints commits one after another, with their changes and the graph.
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { splitAfterNewlines } from '../../../text/lines.ts';
import { formatCombined } from '../diff/combined.ts';
import { compareTrees, type Delta } from '../diff/deltas.ts';
import { DIFF_OPTIONS, wantsOutput, wantsPatch } from '../diff/options.ts';
import { formatDeltas, refine } from '../diff/report.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { lines } from '../wording.ts';
import { Graph } from './graph.ts';
import { Pretty } from './pretty.ts';
import { refOf, unknownRevision } from './revisions.ts';
import { commitFilter, type Stop, WALK_OPTIONS } from './walk.ts';

export const LOG_OPTIONS = {
  format: {
    value: 'FORMAT',
    group: 'format',
    help: 'oneline, short, medium, full, fuller, raw, reference or a template',
  },
  pretty: { value: 'FORMAT', implied: 'medium', group: 'format', help: 'the same as --format' },
  oneline: { help: 'show a short id and the subject' },
  abbrevCommit: { group: 'ids', help: "shorten commits' ids" },
  noAbbrevCommit: { long: ['no-abbrev-commit', 'no-abbrev'], group: 'ids', help: 'show whole ids' },
  date: { value: 'STYLE', help: 'relative, local, iso, iso-strict, rfc, short, raw, unix or format:TEXT' },
  decorate: {
    value: 'STYLE',
    implied: 'short',
    choices: ['short', 'full', 'auto', 'no'],
    group: 'decorate',
    help: 'show references',
  },
  noDecorate: { group: 'decorate', help: 'show no references' },
  graph: { help: 'draw the lines of history' },
  parents: { help: 'show parents too' },
  leftRight: { help: 'mark the side of A...B that a commit is on' },
  walkReflogs: { short: 'g', help: 'walk the reflog' },
  eachParent: { short: 'm', long: false, help: 'compare a merge with each parent' },
  cc: { help: 'compare a merge with all parents at once' },
  ...WALK_OPTIONS,
  ...DIFF_OPTIONS,
} as const;

type LogSettings = OptionValues<typeof LOG_OPTIONS>;

export class LogPrinter {
  readonly #repo: Repository;
  readonly #settings: LogSettings;
  readonly #graph: Graph | undefined;
  readonly pretty: Pretty;
  /** How many commits it has printed. */
  count = 0;
  /** 2 once `--check` has found a fault. */
  status = 0;
  /** What was last printed about a commit. */
  #previous: string | undefined;

  constructor(repo: Repository, settings: LogSettings) {
    const { oneline, decorate = repo.config.get('log.decorate') ?? 'auto' } = settings;
    const decorates =
      decorate === 'auto' ? !!repo.proc.fds.find(1)?.terminal : decorate !== 'no' && decorate !== 'false';
    this.#repo = repo;
    this.#settings = settings;
    this.#graph = settings.graph ? new Graph() : undefined;
    this.pretty = new Pretty(repo, {
      ...settings,
      format: settings.format ?? settings.pretty ?? (oneline ? 'oneline' : repo.config.get('format.pretty')),
      abbrevCommit: !settings.noAbbrevCommit && (settings.abbrevCommit || oneline),
      decorate: decorates && !settings.noDecorate ? decorate : undefined,
      paint: repo.painter('diff', settings),
    });
  }

  /** `drawn` tells which parents the graph leads to. */
  *print(stop: Stop, drawn: (oid: string) => boolean = () => true): Task {
    const settings = this.#settings;
    const { parents } = stop.commit;
    const compares = (wantsOutput(settings) && !settings.noPatch) || settings.diffFilter;
    const width = this.#graph ? this.#place(this.#graph, stop, drawn) : 0;
    if (this.#repo.proc.due(50)) yield;
    if (!compares || (parents.length > 1 && !settings.firstParent && !settings.eachParent)) {
      if (compares && settings.cc)
        this.#emit(stop, `\n${yield* this.#combined(stop)}`.slice(Number(this.pretty.isEmpty)));
      else if (!settings.diffFilter) this.#emit(stop, '');
      return;
    }
    const isSplit = parents.length > 1 && !settings.firstParent;
    for (const parent of isSplit ? parents : [parents[0]]) {
      const deltas = yield* this.#deltas(stop, parent);
      if (deltas.length === 0 && settings.diffFilter) continue;
      const changes = yield* formatDeltas(this.#repo, deltas, settings, width);
      if (settings.check && changes) this.status = 2;
      const divides =
        (changes || (settings.check && deltas.length > 0)) && this.pretty.name !== 'oneline' && !this.pretty.isEmpty;
      const divider = divides ? `${settings.stat !== undefined && wantsPatch(settings) ? '---' : ''}\n` : '';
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

  #place(graph: Graph, { commit, parents }: Stop, drawn: (oid: string) => boolean): number {
    graph.place(commit.oid, parents.slice(0, this.#settings.firstParent ? 1 : undefined).filter(drawn));
    return graph.width;
  }

  *#deltas({ commit, matches }: Stop, parent: string | undefined): Task<Delta[]> {
    return yield* refine(
      this.#repo,
      yield* compareTrees(this.#repo.objects, parent, commit.oid, matches),
      this.#settings,
    );
  }

  *#combined(stop: Stop): Task<string> {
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

  #emit(stop: Stop, changes: string, note = ''): void {
    const { pretty } = this;
    const graph = this.#graph;
    const end = this.#settings.nul ? '\0' : '\n';
    const side = this.#settings.leftRight ? (stop.left ? '<' : '>') : '';
    const message = pretty.format(stop, side && !graph ? `${side} ` : '', note);
    const terminator = pretty.terminates && !pretty.isEmpty ? end : '';
    let text =
      this.#previous === undefined || pretty.terminates
        ? ''
        : (graph && this.#previous.endsWith('\n') ? graph.gap() : '') + end;
    this.#previous = message;
    this.count++;
    if (graph) {
      const { lead, rows } = graph.draw(side || '*');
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
    this.#repo.print(text);
  }
}

export function* printReflog(repo: Repository, name: string, settings: LogSettings): Task {
  const ref = refOf(repo, name);
  if (!ref)
    throw name === 'HEAD'
      ? fatal(`your current branch '${repo.branch}' does not have any commits yet`)
      : unknownRevision(name);
  const printer = new LogPrinter(repo, settings);
  const accepts = yield* commitFilter(repo, settings);
  const stops = repo.refs.log(ref).flatMap((entry, position): Stop | [] => {
    if (entry.to === NO_OID) return [];
    const commit = repo.objects.commit(entry.to);
    return {
      commit,
      parents: commit.parents,
      matches: () => true,
      reflog: { ...entry, ref: name === 'stash' ? ref : name, position },
    };
  });
  for (const stop of stops
    .filter(({ commit }) => accepts(commit))
    .slice(settings.skip)
    .slice(0, settings.maxCount))
    yield* printer.print(stop);
}
