import { type GivenOption, OptionParser, type OptionValues, UsageError } from '../../kernel/index.ts';

function parseJobs(text: string): number {
  if (!/^0*[1-9]\d*$|^Infinity$/.test(text))
    throw new UsageError("the '-j' option requires a positive integer argument");
  return Number(text);
}

export const options = {
  alwaysMake: { short: 'B', help: 'remake every target' },
  directory: { short: 'C', value: 'DIR', repeats: true, help: 'change to DIR first' },
  environmentOverrides: { short: 'e', help: "prefer the environment's variables to the makefile's" },
  eval: { short: 'E', value: 'TEXT', repeats: true, help: 'read TEXT as a makefile first' },
  file: { short: 'f', long: ['file', 'makefile'], value: 'FILE', repeats: true, help: 'read FILE as the makefile' },
  ignoreErrors: { short: 'i', help: 'go on with a recipe after a command fails' },
  includeDir: { short: 'I', value: 'DIR', repeats: true, help: 'look for included makefiles in DIR' },
  jobs: { short: 'j', value: 'N', implied: 'Infinity', parse: parseJobs, help: 'run N recipes at once, in each make' },
  keepGoing: { short: 'k', group: 'keep', help: 'after a failure, make what does not depend on it' },
  stop: { short: 'S', long: ['stop', 'no-keep-going'], group: 'keep', help: 'undo -k' },
  loadAverage: { short: 'l', value: 'N', implied: '0', help: 'the load is always 0, so this changes nothing' },
  dryRun: { short: 'n', long: ['dry-run', 'just-print', 'recon'], help: 'print the commands instead of running them' },
  oldFile: {
    short: 'o',
    long: ['old-file', 'assume-old'],
    value: 'FILE',
    repeats: true,
    help: 'take FILE as very old',
  },
  question: { short: 'q', help: 'run nothing, and end with 1 where something is out of date' },
  noBuiltinRules: { short: 'r', help: 'leave out the built-in rules' },
  noBuiltinVariables: { short: 'R', help: 'leave out the built-in variables and rules' },
  silent: { short: 's', long: ['silent', 'quiet'], help: 'do not print the commands' },
  touch: { short: 't', help: 'touch the targets instead of remaking them' },
  printDirectory: { short: 'w', help: 'say which directory is entered and left' },
  noPrintDirectory: { help: 'do not, even under -C or in a sub-make' },
  newFile: {
    short: 'W',
    long: ['what-if', 'new-file', 'assume-new'],
    value: 'FILE',
    repeats: true,
    help: 'take FILE as just changed',
  },
  warnUndefinedVariables: { help: 'warn of each use of an undefined variable' },
  help: { short: 'h', help: 'print this text' },
  version: { short: 'v', help: 'print the version' },
} as const;

export type MakeFlags = OptionValues<typeof options>;

const PASSED_LETTERS = [
  'alwaysMake',
  'environmentOverrides',
  'ignoreErrors',
  'keepGoing',
  'dryRun',
  'question',
  'noBuiltinRules',
  'noBuiltinVariables',
  'silent',
  'touch',
  'printDirectory',
] as const;

/** `-j 4` is `-j4`, though the number is optional. */
export function joinNumbers(args: readonly string[]): string[] {
  const joined: string[] = [];
  for (const argument of args) {
    const last = joined.at(-1) ?? '';
    if (/^[\d.]+$/.test(argument) && /^(-[Beiknrsw]*[jl]|--jobs)$/.test(last))
      joined[joined.length - 1] += (last === '--jobs' ? '=' : '') + argument;
    else joined.push(argument);
  }
  return joined;
}

/** Reads MAKEFLAGS. Its operands are the variables from a command line. */
export function parseMakeflags(text: string): { operands: string[]; given: GivenOption<typeof options>[] } {
  const words = (text.match(/(?:\\.|\S)+/gs) ?? []).map((word) => word.replace(/\\(.)/gs, '$1'));
  if (/^[a-zA-Z]+$/.test(words[0] ?? '')) words[0] = `-${words[0]}`;
  // A makefile that appends options puts them after the `--`.
  return new OptionParser(options).parse(joinNumbers(words.filter((word) => !/^--($|jobserver)/.test(word))));
}

/** Adds inherited options to those of the command line. */
export function inherit(flags: MakeFlags, given: GivenOption<typeof options>[]): void {
  for (const { key, value } of given) {
    if (key === 'jobs') flags.jobs ??= value;
    else if (key === 'includeDir' && !flags.includeDir.includes(value)) flags.includeDir = [...flags.includeDir, value];
    else if (value === true) Object.assign(flags, { [key]: true });
  }
  if (flags.stop) flags.keepGoing = false;
}

export function formatMakeflags(flags: MakeFlags, assignments: string[]): string {
  const words = [
    ...flags.includeDir.map((directory) => `-I${directory}`),
    flags.jobs && `-j${flags.jobs === Infinity ? '' : flags.jobs}`,
    flags.warnUndefinedVariables && '--warn-undefined-variables',
    flags.noPrintDirectory && '--no-print-directory',
    ...(assignments.length > 0 ? ['--', ...assignments] : []),
  ];
  const letters = PASSED_LETTERS.map((key) => (flags[key] ? options[key].short : '')).join('');
  return letters + words.map((word) => (word ? ` ${word.replace(/[\\\s]/g, '\\$&')}` : '')).join('');
}
