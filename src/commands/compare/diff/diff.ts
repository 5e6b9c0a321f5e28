import {
  CommandError,
  checkStringLength,
  defineCommand,
  type Process,
  readText,
  type Task,
  UsageError,
} from '../../../kernel/index.ts';
import { compileGlob, GlobList } from '../../../text/glob/index.ts';
import { quoteIfNeeded } from '../../../text/quote.ts';
import type { Regex } from '../../../text/regex/index.ts';
import { chooseFormat, type DiffFlags, options } from './options.ts';
import { TreeComparison } from './walk.ts';

export const diff = defineCommand({
  name: 'diff',
  summary: 'Compare files line by line. The status is 0 where they are equal, 1 where not, and 2 after an error.',
  usage: '[OPTION]... FILE1 FILE2',
  failureStatus: 2,
  options,
  notes: `Either file may be a directory, or - for standard input.
In a line format, %L is the line, %l the same without its newline, and %dn its number.
In a group format, %< stands for the old lines, %> for the new and %= for the equal ones.`,
  missing: ['-l', '--paginate', '--palette', '--ignore-file-name-case', '%(A=B?T:E) in group formats'],
  rewrite: (args) =>
    args.map((arg) =>
      arg.replace(/^-([a-z]*)([uc])(\d+)$/, (_, rest, style, lines) => `-${rest}${style.toUpperCase()}${lines}`),
    ),
  *run(proc, flags, operands) {
    if (flags.label.length > 2) throw new CommandError('too many file label options');
    checkStringLength(proc.limits, Math.max(flags.width, flags.tabsize));
    const patterns = [...flags.exclude];
    for (const list of flags.excludeFrom) patterns.push(...(yield* readText(proc, list)).split(/\r?\n/));
    const settings = {
      ...chooseFormat(flags),
      flags,
      colored: flags.color === 'always' || (flags.color === 'auto' && proc.stdout.file.terminal !== undefined),
      ignored: yield* loadAny(proc, flags.ignoreMatchingLines),
      headings: yield* loadAny(proc, [...flags.showFunctionLine, ...(flags.showCFunction ? ['^[[:alpha:]$_]'] : [])]),
      commandLine: commandLineOf(proc.argv, operands),
    };
    const comparison = new TreeComparison(
      proc,
      settings,
      new GlobList(patterns.map((pattern) => compileGlob(pattern))),
    );
    for (const pair of pairUp(flags, operands, proc.argv)) yield* comparison.compareOperands(pair);
    if (proc.failed) return 2;
    return comparison.differs ? 1 : 0;
  },
});

function* loadAny(proc: Process, patterns: string[]): Task<Regex | undefined> {
  if (patterns.length === 0) return undefined;
  const { loadPattern } = yield* proc.await(import('../../../kernel/command/pattern.ts'));
  return yield* loadPattern(proc, patterns, { dialect: 'basic', testOnly: true });
}

function commandLineOf(argv: readonly string[], operands: string[]): string {
  const args = argv.slice(1);
  for (const operand of operands) args.splice(args.lastIndexOf(operand), 1);
  return ['diff', ...args.map(quoteIfNeeded)].join(' ');
}

function pairUp({ fromFile, toFile }: DiffFlags, operands: string[], argv: readonly string[]): string[][] {
  if (fromFile !== undefined && toFile !== undefined)
    throw new CommandError('--from-file and --to-file both specified');
  if (fromFile !== undefined) return operands.map((operand) => [fromFile, operand]);
  if (toFile !== undefined) return operands.map((operand) => [operand, toFile]);
  if (operands.length < 2) throw new UsageError(`missing operand after '${operands[0] ?? argv.at(-1)}'`);
  if (operands.length > 2) throw new UsageError(`extra operand '${operands[2]}'`);
  return [operands];
}
