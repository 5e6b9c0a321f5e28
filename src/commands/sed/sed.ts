import { asSystemError } from '../../fs/errors.ts';
import { dirName, joinPath } from '../../fs/paths.ts';
import { countsBytes } from '../../kernel/command/locale.ts';
import {
  CommandError,
  defineCommand,
  type Input,
  insist,
  type Output,
  type Process,
  readText,
  type Task,
  withContents,
} from '../../kernel/index.ts';
import { BYTE_STRINGS } from '../../text/byte-strings.ts';
import { Cache } from '../../text/cache.ts';
import type { TextCodec } from '../../text/codec.ts';
import { splitIntoBytes, UTF8 } from '../../text/codec.ts';
import { StreamEditor } from './editor.ts';
import { ScriptParser, type ScriptSyntax } from './parser.ts';
import { PANIC, type ScriptFragment, type SedCommand } from './script.ts';
import { InputLines, OutputLines, openOperand } from './streams.ts';

interface Script {
  readonly commands: readonly SedCommand[];
  readonly nativeLimit: number;
  readonly bulkLimit: number;
  readonly codec: TextCodec;
}

const USAGE = '[OPTION]... [SCRIPT] [FILE]...';

export const sed = defineCommand({
  name: 'sed',
  summary: 'Edit lines as they pass, by a script.',
  usage: USAGE,
  options: {
    quiet: { short: 'n', long: ['quiet', 'silent'], help: 'print only what the script prints' },
    expression: { short: 'e', value: 'SCRIPT', repeats: true, help: 'add to the script' },
    file: { short: 'f', value: 'FILE', repeats: true, help: 'add the text of FILE to the script' },
    followSymlinks: { help: 'with -i, edit the file that a link leads to' },
    inPlace: { short: 'i', value: 'SUFFIX', implied: '', help: 'change the files; with SUFFIX, keep a copy of each' },
    lineLength: { short: 'l', value: 'N', parse: Number, default: 70, help: 'where the l command breaks lines' },
    posix: { help: 'N on the last line prints nothing; extensions still work' },
    regexpExtended: { short: 'Er', help: 'use extended regular expressions' },
    separate: { short: 's', help: 'number lines, and find the last, in each file by itself' },
    sandbox: { help: 'refuse the commands e, r and w' },
    unbuffered: { short: 'u', help: 'read no further than is needed' },
    nullData: { short: 'z', long: ['null-data', 'zero-terminated'], help: 'lines end in NUL' },
    binary: { short: 'b', help: 'carriage returns are always kept, so this changes nothing' },
  },
  notes: 'Without -e or -f, the first operand is the script. All of GNU sed’s commands and addresses work.',
  missing: ['--debug'],
  failureStatus: 2,
  usageStatus: 1,
  version: '(tabshell, compatible with GNU sed 4.9)',
  *run(proc, flags, operands, given) {
    const bytes = countsBytes(proc);
    const fragments: ScriptFragment[] = [];
    for (const { key, value } of given) {
      if (key === 'expression') fragments.push({ text: value });
      if (key === 'file') fragments.push({ text: yield* readScript(proc, value), file: value });
    }
    if (fragments.length === 0) fragments.push(...operands.splice(0, 1).map((text) => ({ text })));
    if (fragments.length === 0) {
      proc.printError(`Usage: sed ${USAGE}\nTry 'sed --help' for more information.\n`);
      return 1;
    }
    const syntax = { extended: flags.regexpExtended, bytes, nullData: flags.nullData, sandbox: flags.sandbox };
    const key = scriptKey(fragments, syntax);
    const { commands, nativeLimit, bulkLimit, codec } =
      recentScripts.get(key) ?? recentScripts.keep(key, yield* parseScript(proc, fragments, syntax));
    const settings = {
      quiet: flags.quiet || /^#n(\n|$)/.test(fragments[0].text),
      delimiter: flags.nullData ? '\0' : '\n',
      lineLength: flags.lineLength,
      unbuffered: flags.unbuffered,
      posix: flags.posix || proc.env.has('POSIXLY_CORRECT'),
      nativeLimit,
      bulkLimit,
      bytes,
      codec,
    };
    const editor = new StreamEditor(proc, commands, settings);
    yield* editor.createFiles();
    const stdout = new OutputLines(proc.stdout, settings);
    const suffix = flags.inPlace;
    if (suffix !== undefined && operands.length === 0) throw new CommandError('no input files', PANIC);
    const names = operands.length > 0 ? operands : ['-'];

    if (suffix === undefined && !flags.separate) yield* editor.run(new InputLines(proc, settings, names), stdout);
    for (const name of suffix !== undefined || flags.separate ? names : []) {
      const input = yield* openOperand(proc, name);
      if (!input) continue;
      const source = new InputLines(proc, settings, [], input);
      if (suffix === undefined) yield* editor.run(source, stdout);
      else {
        const path = flags.followSymlinks ? proc.fs.realpath(name) : name;
        yield* replaceFile(proc, input, path, suffix, (output) =>
          editor.run(source, new OutputLines(output, settings)),
        );
      }
      if (editor.status !== undefined) break;
    }
    return proc.failed ? undefined : editor.status;
  },
});

/** A loop often runs one script on one line after another, and parsing it would be most of the work. */
const recentScripts = new Cache<Script>(50);

const scriptKey = (
  fragments: readonly ScriptFragment[],
  { extended, bytes, nullData, sandbox }: ScriptSyntax,
): string => `${extended} ${bytes} ${nullData} ${sandbox} ${fragments.map(({ text }) => text).join('\n')}`;

function* parseScript(proc: Process, fragments: readonly ScriptFragment[], syntax: ScriptSyntax): Task<Script> {
  const seen = syntax.bytes ? fragments.map(({ text, file }) => ({ text: splitIntoBytes(text), file })) : fragments;
  const parser = new ScriptParser(proc, seen, syntax);
  const commands = yield* parser.parse();
  const { nativeLimit, bulkLimit, matchesOnlyAscii } = parser;
  const codec = matchesOnlyAscii && commands.every(worksOnBytes) ? BYTE_STRINGS : UTF8;
  return { commands, nativeLimit, bulkLimit, codec };
}

const isAscii = (text: string): boolean => !/[^\0-\x7f]/.test(text);

/** Whether a command, apart from its regexes, does the same to a byte string as to the decoded text. */
function worksOnBytes({ name, text, substitution }: SedCommand): boolean {
  if ('yleF'.includes(name) || !isAscii(text) || substitution?.actions.includes('e')) return false;
  const parts = substitution?.replacement ?? [];
  return parts.every((part) => typeof part === 'number' || (typeof part === 'string' && isAscii(part)));
}

const readScript = (proc: Process, path: string): Task<string> =>
  insist(`couldn't open file ${path}`, readText(proc, path), PANIC);

/** Writes beside the file and renames at the end, so that a failure or a kill leaves the file as it was. */
function* replaceFile(
  proc: Process,
  input: Input,
  path: string,
  suffix: string,
  write: (output: Output) => Task,
): Task {
  const { fs } = proc;
  const { type, mode } = input.file.inode;
  if (type !== 'file') throw new CommandError(`couldn't edit ${path}: not a regular file`, PANIC);
  const draft = joinPath(dirName(path), `sed${Math.random().toString(36).slice(2, 8)}`);
  let action = `couldn't open temporary file ${draft}`;
  try {
    const output = yield* proc.create(draft, { write: true, create: true, exclusive: true });
    action = `couldn't edit ${path}`;
    yield* write(output);
    output.close();
    fs.chmod(draft, mode);
    action = `cannot rename ${path}`;
    if (suffix !== '') yield* withContents(proc, () => fs.rename(path, backupPath(path, suffix)));
    fs.rename(draft, path);
  } catch (error) {
    throw new CommandError(`${action}: ${asSystemError(error).message}`, PANIC);
  } finally {
    if (fs.find(draft)) fs.unlink(draft);
  }
}

/** A `*` in the suffix stands for the file's name. */
const backupPath = (path: string, suffix: string): string =>
  suffix.includes('*') ? suffix.replaceAll('*', () => path) : path + suffix;
