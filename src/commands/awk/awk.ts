import { USER_ID } from '../../fs/inode.ts';
import { countsBytes } from '../../kernel/command/locale.ts';
import {
  CommandError,
  defineCommand,
  insist,
  type Process,
  readText,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { splitIntoBytes } from '../../text/codec.ts';
import { compileProgram } from './compile/program.ts';
import { AwkInterpreter } from './execution/interpreter.ts';
import { assignArgument } from './execution/main-input.ts';
import { ProgramState } from './execution/program-state.ts';
import { AwkError, keyOfText } from './execution/values.ts';
import type { ProgramSource } from './syntax/lexer.ts';
import { parseProgram } from './syntax/parser.ts';

const COMMAND_LINE = 'cmd. line';
/** Roughly the memory that one character of the program takes as tokens, tree and closures. */
const CODE_BYTES = 256;

/** `-W name` is `--name`. In a `#!/usr/bin/awk -f` script, an option that is not awk's is the script's own. */
function rewrite(args: readonly string[]): readonly string[] {
  const [first, second, ...rest] = args;
  if (first === '-W' && second) return [`--${second}`, ...rest];
  const endsOptions =
    first === '-E' || first === '--exec' || (first === '-f' && /^-[^-FvfeEibkSPcrOsNhV]/.test(rest[0]));
  return endsOptions && second ? [first, second, '--', ...rest] : args;
}

const defineAwk = (name: string) =>
  defineCommand({
    name,
    summary: 'Run a program of patterns and actions on each record of the input.',
    usage: "[OPTION]... ['PROGRAM'] [FILE | NAME=VALUE]...",
    options: {
      fieldSeparator: { short: 'F', value: 'FS', help: 'set FS' },
      assign: { short: 'v', value: 'NAME=VALUE', repeats: true, help: 'set a variable before BEGIN' },
      file: { short: 'f', value: 'FILE', repeats: true, help: 'read the program from FILE' },
      source: { short: 'e', value: 'PROGRAM', repeats: true, help: 'add to the program' },
      exec: { short: 'E', value: 'FILE', repeats: true, help: 'as -f, and no options follow' },
      include: {
        short: 'i',
        value: 'FILE',
        repeats: true,
        help: 'add a library; `inplace` writes output to each input file',
      },
      charactersAsBytes: { short: 'b', help: 'take each byte as a character' },
      csv: { short: 'k', help: 'read CSV, in which quotes keep commas and newlines in a field' },
      sandbox: { short: 'S', help: 'refuse system() and all redirections' },
      posix: { short: 'Pc', long: ['posix', 'traditional'], help: 'accepted, but the extensions still work' },
      reInterval: { short: 'r', help: 'intervals always work, so this changes nothing' },
      optimize: { short: 'Os', long: ['optimize', 'no-optimize'], help: 'this changes nothing' },
      useLcNumeric: { short: 'N', help: 'the decimal point is always a dot, so this changes nothing' },
      help: { short: 'h', help: 'print this text' },
      version: { short: 'V', help: 'print the version' },
    },
    notes: `The language is POSIX awk with most of what gawk adds: gensub, patsplit, asort, asorti, time and bit functions,
arrays of arrays, FPAT, FIELDWIDTHS, a regex RS, IGNORECASE, PROCINFO["sorted_in"], switch, BEGINFILE, ENDFILE and |&.`,
    deviations: ['It lacks @include, @load, namespaces, SYMTAB, FUNCTAB and networking.'],
    missing: ['-C', '-d', '-D', '-g', '-I', '-l', '-L', '-M', '-n', '-o', '-p', '-t'],
    stopAtOperand: true,
    failureStatus: 2,
    usageStatus: 1,
    version: '(tabshell, compatible with GNU Awk 5.2)',
    rewrite,
    *run(proc, flags, operands, given) {
      const bytes = flags.charactersAsBytes || countsBytes(proc);
      const inPlace = flags.include.includes('inplace');
      const sources: ProgramSource[] = [];
      for (const { key, value } of given) {
        if (key === 'source') sources.push({ name: COMMAND_LINE, text: value });
        if (key === 'file' || key === 'exec' || (key === 'include' && value !== 'inplace'))
          sources.push(yield* readSource(proc, value));
      }
      if (flags.file.length + flags.source.length + flags.exec.length === 0) {
        if (operands.length === 0) throw new UsageError('no program given');
        sources.push({ name: COMMAND_LINE, text: operands.shift() as string });
      }
      for (const { text } of sources) proc.reserve(text.length * CODE_BYTES);
      const texts = bytes ? sources.map((source) => ({ ...source, text: splitIntoBytes(source.text) })) : sources;
      const state = new ProgramState(proc, bytes);
      if (flags.csv) state.useCsv();
      const interpreter = new AwkInterpreter(state, { sandbox: flags.sandbox, inPlace });
      describeProcess(state, [name, ...operands]);
      yield* compileProgram(interpreter, parseProgram(proc, texts, bytes));
      try {
        for (const { key, value } of given) {
          if (key === 'fieldSeparator') yield* assignArgument(state, `FS=${value}`);
          if (key === 'assign' && !(yield* assignArgument(state, value))) {
            throw new UsageError(`\`${value}' argument to \`-v' not in \`var=value' form`);
          }
        }
      } catch (error) {
        throw error instanceof AwkError ? new CommandError(`fatal: ${error.message}`) : error;
      }
      return yield* interpreter.run();
    },
  });

export const awk = defineAwk('awk');
export const gawk = defineAwk('gawk');
export const nawk = defineAwk('nawk');

function* readSource(proc: Process, name: string): Task<ProgramSource> {
  const path = !proc.fs.find(name) && proc.fs.find(`${name}.awk`) ? `${name}.awk` : name;
  const what = `fatal: cannot open source file \`${name}' for reading`;
  return { name, text: yield* insist(what, readText(proc, path)) };
}

/** Sets ARGC, ARGV, ENVIRON and PROCINFO. */
function describeProcess(state: ProgramState, argv: string[]): void {
  const { env, pid, ppid, pgid } = state.proc;
  state.global('ARGC').value = argv.length;
  for (const [i, argument] of argv.entries()) state.globalArray('ARGV').put(i, state.input(argument));
  for (const [name, value] of env) state.globalArray('ENVIRON').put(keyOfText(name), state.input(value));
  const facts = {
    pid,
    ppid,
    pgrpid: pgid,
    uid: USER_ID,
    euid: USER_ID,
    gid: USER_ID,
    egid: USER_ID,
    FS: 'FS',
    version: '5.2.1',
  };
  for (const [name, value] of Object.entries(facts)) state.globalArray('PROCINFO').put(name, value);
}
