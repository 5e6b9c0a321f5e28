import { readText } from '../../../kernel/index.ts';
import type { HunkLine } from '../../../text/diff/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { plural } from '../../../text/sizes.ts';
import type { FileEdit } from '../diff/applying.ts';
import { applyEdits, parseEdits } from '../diff/applying.ts';
import { countLines, formatNumstat, formatTotals, type Tally } from '../diff/stat.ts';
import { failure } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand, integer } from '../subcommand.ts';
import { lines, octal } from '../wording.ts';

/** The table of `apply --stat`. Unlike that of `diff --stat`, it has fixed widths. */
function chart(tallies: Tally[]): string {
  const width = Math.min(50, Math.max(...tallies.map(({ name }) => name.length)));
  const most = Math.max(1, ...tallies.map(({ added, deleted }) => added + deleted));
  const scale = (count: number): number => Math.round((count * Math.min(most, 70 - width)) / most);
  const bar = ({ added, deleted }: Tally): string =>
    `${`${added + deleted}`.padStart(5)} ${'+'.repeat(scale(added)).padEnd(scale(added + deleted), '-')}`;
  return (
    lines(tallies, (tally) => ` ${tally.name.padEnd(width)} |${tally.sizes ? '  Bin' : bar(tally)}`) +
    formatTotals(tallies)
  );
}

function summarize({ before, after, move, oldPath, path }: FileEdit): string {
  const mode = (bits: number | undefined): string => (bits ? ` mode ${octal(bits)}` : '');
  if (before.absent) return ` create${mode(after.mode)} ${path}\n`;
  if (after.absent) return ` delete${mode(before.mode)} ${path}\n`;
  if (move) return ` ${move} ${oldPath} => ${path}\n`;
  return before.mode && after.mode ? ` mode change ${octal(before.mode)} => ${octal(after.mode)} ${path}\n` : '';
}

const TRAILING_BLANKS = /(?<![ \t])[ \t]+(?=\r?\n?$)/;

/** Carries out `--whitespace`: warns of blanks at the ends of added lines, refuses them, or removes them. */
function mindBlanks(repo: Repository, edits: FileEdit[], action: string): FileEdit[] {
  const isFaulty = ({ mark, text }: HunkLine): boolean => mark === '+' && TRAILING_BLANKS.test(text);
  const count = edits.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines.filter(isFaulty))).length;
  if (count === 0 || action === 'nowarn') return edits;
  const fault = `${plural(count, 'line')} ${count === 1 ? 'adds' : 'add'} whitespace errors.`;
  if (action === 'error') throw failure(fault, 128);
  repo.tell(
    `warning: ${action === 'fix' ? `${plural(count, 'line')} applied after fixing whitespace errors.` : fault}`,
  );
  const mend = (line: HunkLine): HunkLine =>
    isFaulty(line) ? { ...line, text: line.text.replace(TRAILING_BLANKS, '') } : line;
  return action === 'fix'
    ? edits.map((edit) => ({ ...edit, hunks: edit.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(mend) })) }))
    : edits;
}

export const apply = defineSubcommand({
  name: 'apply',
  summary: 'Apply patches.',
  usage: '[FILE]...',
  needs: 'nothing',
  options: {
    check: { help: 'only see whether they apply' },
    index: { help: 'change the index too' },
    cached: { help: 'change only the index' },
    threeWay: { short: '3', long: '3way', help: 'merge where a patch does not fit' },
    reverse: { short: 'R', help: 'undo the patches' },
    strip: { short: 'p', long: false, value: 'N', parse: integer, help: 'drop N leading names from paths' },
    directory: { value: 'DIR', help: 'put DIR before paths' },
    stat: { help: 'only chart the changes' },
    numstat: { help: 'only count the changes' },
    summary: { help: 'only list creations, deletions and renames' },
    apply: { help: 'apply them despite --stat and its kin' },
    reject: { help: 'apply what fits, and put the rest in FILE.rej' },
    recount: { help: "count each hunk's lines, whatever its header says" },
    include: { value: 'PATTERN', repeats: true, help: 'take only the files that match' },
    exclude: { value: 'PATTERN', repeats: true, help: 'skip the files that match' },
    unidiffZero: { help: 'accept hunks without context' },
    ignoreWhitespace: { long: ['ignore-whitespace', 'ignore-space-change'], help: 'let white space differ in context' },
    whitespace: {
      value: 'ACTION',
      choices: ['nowarn', 'warn', 'fix', 'error'],
      default: 'warn',
      help: 'what to do about blanks at the ends of new lines',
    },
    allowEmpty: { help: 'accept input without a patch' },
    verbose: { short: 'v', help: 'name each file' },
  },
  *run(repo, options, operands, { given }) {
    if (options.index || options.cached || options.threeWay) repo.checkExists();
    for (const file of operands.length > 0 ? operands : ['-']) {
      const all = yield* parseEdits(repo, yield* readText(repo.proc, file), options);
      if (all.length === 0 && !options.allowEmpty)
        throw failure('No valid patches in input (allow with "--allow-empty")', 128);
      const isChosen = ({ path }: FileEdit): boolean => {
        const rule = given.find(
          ({ key, value }) => (key === 'include' || key === 'exclude') && compileGlob(value).matches(path),
        );
        return path.startsWith(repo.prefix) && (rule ? rule.key === 'include' : options.include.length === 0);
      };
      const applies = options.apply || options.check || !(options.stat || options.numstat || options.summary);
      const edits = mindBlanks(repo, all.filter(isChosen), applies ? options.whitespace : 'nowarn');
      const tallies = edits.map(({ path, hunks, isBinary }) => ({
        name: repo.quote(path),
        ...countLines(hunks),
        sizes: isBinary ? [] : undefined,
      }));
      if (applies && !(yield* applyEdits(repo, edits, options))) return 1;
      if (options.stat) repo.print(chart(tallies));
      if (options.numstat) repo.print(formatNumstat(tallies));
      if (options.summary) repo.print(lines(edits, summarize, ''));
    }
  },
});
