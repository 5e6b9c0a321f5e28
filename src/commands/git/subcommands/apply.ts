import { readText } from '../../../kernel/index.ts';
import { applyEdits, parseEdits } from '../diff/applying.ts';
import { countLines, formatNumstat, formatTotals, type Tally } from '../diff/stat.ts';
import { failure } from '../errors.ts';
import { defineSubcommand, integer } from '../subcommand.ts';
import { lines } from '../wording.ts';

/** Unlike `diff --stat`, it has fixed widths. */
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
    unidiffZero: { help: 'accept hunks without context' },
    ignoreWhitespace: { long: ['ignore-whitespace', 'ignore-space-change'], help: 'let white space differ in context' },
    whitespace: { value: 'ACTION', choices: ['nowarn'], help: 'say nothing of faulty white space' },
    allowEmpty: { help: 'accept input without a patch' },
    verbose: { short: 'v', help: 'name each file' },
  },
  missing: ['--reject', '--recount', '--include', '--exclude', '--whitespace=fix'],
  *run(repo, options, operands) {
    if (options.index || options.cached || options.threeWay) repo.checkExists();
    for (const file of operands.length > 0 ? operands : ['-']) {
      const edits = yield* parseEdits(
        repo,
        yield* readText(repo.proc, file),
        options.strip,
        options.reverse,
        options.directory,
      );
      if (edits.length === 0 && !options.allowEmpty)
        throw failure('No valid patches in input (allow with "--allow-empty")', 128);
      const tallies = edits.map(({ path, hunks, isBinary }) => ({
        name: repo.quote(path),
        ...countLines(hunks),
        sizes: isBinary ? [] : undefined,
      }));
      if ((options.check || !(options.stat || options.numstat)) && !(yield* applyEdits(repo, edits, options))) return 1;
      if (options.stat) repo.print(chart(tallies));
      if (options.numstat) repo.print(formatNumstat(tallies));
    }
  },
});
