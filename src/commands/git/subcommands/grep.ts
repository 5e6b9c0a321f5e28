import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import type { Regex } from '../../../text/regex/index.ts';
import { fatal } from '../errors.ts';
import { splitOperands } from '../history/revisions.ts';
import { dialectOf, WALK_OPTIONS } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { contentOf, isBinary, linesIn } from '../store/contents.ts';
import { isRegular, pathsOf, snapshotOf } from '../store/trees.ts';
import { COLOR_OPTIONS, defineSubcommand, integer, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { blocksAt, workingSnapshot } from '../work/files.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

const OPTIONS = {
  patterns: { short: 'e', long: false, value: 'PATTERN', repeats: true, help: 'search for PATTERN' },
  extendedRegexp: WALK_OPTIONS.extendedRegexp,
  fixedStrings: WALK_OPTIONS.fixedStrings,
  perlRegexp: WALK_OPTIONS.perlRegexp,
  ignoreCase: { short: 'i', help: 'match in any case' },
  wordRegexp: { short: 'w', help: 'match whole words' },
  invertMatch: { short: 'v', help: 'choose the other lines' },
  lineNumber: { short: 'n', help: 'number the lines' },
  filesWithMatches: { short: 'l', long: ['files-with-matches', 'name-only'], help: 'name the files that match' },
  filesWithoutMatch: { short: 'L', help: 'name the other files' },
  count: { short: 'c', help: 'count the lines' },
  onlyMatching: { short: 'o', help: 'print only what matches' },
  hidesNames: { short: 'h', long: false, group: 'names', help: 'print no file names' },
  showsNames: { short: 'H', long: false, group: 'names', help: 'print file names' },
  skipsBinary: { short: 'I', long: false, help: 'skip binary files' },
  maxCount: { short: 'm', value: 'N', parse: integer, help: 'take N lines of each file' },
  afterContext: { short: 'A', value: 'N', parse: integer, help: 'show N lines after' },
  beforeContext: { short: 'B', value: 'N', parse: integer, help: 'show N lines before' },
  context: { short: 'C', value: 'N', parse: integer, default: 0, help: 'show N lines around' },
  cached: { help: 'search the index' },
  recursive: { short: 'r', help: 'enter directories, which is always so' },
  heading: { help: 'name each file once, above its lines' },
  break: { help: 'put an empty line between files' },
  untracked: { help: 'search untracked files too' },
  fullName: { help: 'name files from the top' },
  nul: { short: 'z', long: 'null', help: 'put NUL after names' },
  color: { value: 'WHEN', choices: ['never'], implied: 'always', help: 'use no colours, which is always so' },
  noColor: COLOR_OPTIONS.noColor,
  quiet: QUIET,
} as const;

/** What to print for a file: runs of adjacent lines. None where it does not match. */
function* searchFile(
  repo: Repository,
  regex: Regex,
  name: string,
  bytes: Uint8Array,
  options: OptionValues<typeof OPTIONS>,
): Task<string[]> {
  const { context, beforeContext = context, afterContext = context, nul, maxCount = Infinity } = options;
  const all =
    options.skipsBinary && isBinary(bytes) ? [] : (yield* linesIn(repo.objects, [bytes]))[0].map(withoutNewline);
  const hits = new Set<number>();
  for (let at = 0; at < all.length && hits.size < maxCount; at++) {
    if (regex.test(all[at]) !== options.invertMatch) hits.add(at);
    if (repo.proc.due()) yield;
  }
  if (hits.size > 0 === options.filesWithoutMatch) return [];
  if (options.filesWithMatches || options.filesWithoutMatch) return [repo.record(name, nul)];
  const field = (text: string, sign: string): string => text + (nul ? '\0' : sign);
  const lead = (sign: string): string => (options.hidesNames || options.heading ? '' : field(repo.quote(name), sign));
  if (options.count) return [`${options.hidesNames ? '' : field(repo.quote(name), ':')}${hits.size}\n`];
  if (isBinary(bytes)) return [`Binary file ${name} matches\n`];
  const runs: string[] = [];
  let next = -1;
  for (const hit of hits) {
    if (hit - beforeContext > next || runs.length === 0) runs.push('');
    for (next = Math.max(next, hit - beforeContext, 0); next <= hit + afterContext && next < all.length; next++) {
      const [sign, line, parts] = [hits.has(next) ? ':' : '-', all[next], [] as string[]];
      for (let match = options.onlyMatching ? regex.exec(line) : null; match; match = regex.next(line, match))
        parts.push(line.slice(match.start, match.end));
      runs[runs.length - 1] += lines(
        options.onlyMatching ? parts.filter(Boolean) : [line],
        (text) => lead(sign) + (options.lineNumber ? field(`${next + 1}`, sign) : '') + text,
      );
    }
  }
  return runs;
}

export const grep = defineSubcommand({
  name: 'grep',
  summary: 'Search tracked files.',
  usage: 'PATTERN [COMMIT]... [--] [PATH]...',
  numberOption: 'context',
  options: OPTIONS,
  missing: ['--and', '--or', '--not', '--no-index', '-p', '-W'],
  *run(repo, options, operands, { dashes }) {
    const sources = options.patterns.length > 0 ? options.patterns : operands.splice(0, 1);
    if (sources.length === 0) throw fatal('no pattern given');
    const regex = yield* loadPattern(repo.proc, sources, {
      dialect: dialectOf(options),
      ignoreCase: options.ignoreCase,
      whole: options.wordRegexp ? 'word' : undefined,
      lenient: true,
    });
    const { groups, paths } = yield* splitOperands(
      repo,
      operands,
      dashes && dashes - Number(options.patterns.length === 0),
    );
    const spec = Pathspec.orHere(repo, paths);
    const strays = options.untracked ? (yield* findStrays(repo, spec)).untracked : [];
    const showsLines = !options.count && !options.filesWithMatches && !options.filesWithoutMatch;
    const divider = options.context || options.beforeContext || options.afterContext ? '--\n' : '';
    let found = false;
    for (const tip of groups.length > 0 ? groups.flat() : [undefined]) {
      const files = tip
        ? yield* snapshotOf(repo.objects, tip.oid)
        : options.cached
          ? repo.index.entries
          : yield* workingSnapshot(repo, [...repo.index.paths(), ...strays].filter(spec.matches));
      for (const path of pathsOf(files).filter(spec.matches)) {
        const entry = files.get(path);
        if (!entry || !isRegular(entry)) continue;
        const blocks = tip || options.cached ? undefined : blocksAt(repo, path);
        const bytes = yield* contentOf(repo.objects, { ...entry, blocks });
        const name = (tip ? `${tip.name}:` : '') + (options.fullName ? path : repo.relative(path));
        const runs = yield* searchFile(repo, regex, name, bytes, options);
        if (runs.length === 0) continue;
        if (options.quiet) return 0;
        const gap = !found || !showsLines ? '' : options.break ? '\n' : divider;
        repo.print(gap + (options.heading && showsLines ? `${repo.quote(name)}\n` : '') + runs.join(divider));
        found = true;
      }
    }
    return found ? 0 : 1;
  },
});
