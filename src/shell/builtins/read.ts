import { checkStringLength, LimitError } from '../../kernel/index.ts';
import type { Terminal } from '../../kernel/open-file.ts';
import { andThen, type Step, settle, type Task } from '../../kernel/task.ts';
import { nextCharacter } from '../../text/characters.ts';
import { byteToText, joinRawBytes } from '../../text/codec.ts';
import { singleQuote } from '../../text/quote.ts';
import { evaluate } from '../exec/script.ts';
import { inByteLocale } from '../expand/locale.ts';
import { assignTo } from '../expand/locate.ts';
import { separatorsOf } from '../expand/separators.ts';
import { resolveName } from '../state/places.ts';
import { fieldSeparators, isAssociative } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';

import { store, storeList } from '../state/write.ts';
import { isName } from '../syntax/names.ts';
import { BuiltinError, type BuiltinFlags, countOf, defineBuiltin } from './define.ts';
import { RecordReader } from './records.ts';

const TIMED_OUT = 142;

/**
 * A line that was read. `mask` has the same length, with escaped characters replaced so that they do not count as
 * separators.
 */
interface MaskedLine {
  readonly text: string;
  readonly mask: string;
}

function resolveBackslashes(source: string): MaskedLine {
  const resolve = (keep: (char: string) => string): string =>
    source.replace(/\\(.?)/gsu, (_all, char) => (char === '\n' ? '' : keep(char)));
  return { text: resolve((char) => char), mask: resolve((char) => '\0'.repeat(char.length)) };
}

const isContinued = (reader: RecordReader, source: string): boolean =>
  !reader.ending && source.endsWith('\\') && /(?<!\\)(\\\\)*\\$/.test(source);

function* readOn({ proc }: ShellState, reader: RecordReader, first: string): Task<string> {
  let source = first;
  while (isContinued(reader, source)) {
    source += byteToText(reader.delimiter) + (yield* settle(reader.record()));
    checkStringLength(proc.limits, source.length);
    if (proc.due()) yield;
  }
  return source;
}

const readLine = (sh: ShellState, reader: RecordReader, raw: boolean): Step<string> =>
  andThen(reader.record(), (first) => (!raw && isContinued(reader, first) ? readOn(sh, reader, first) : first));

function* readCharacters(
  sh: ShellState,
  reader: RecordReader,
  raw: boolean,
  count: number,
  exact: boolean,
): Task<string> {
  const byBytes = inByteLocale(sh, 'é');
  let source = '';
  for (let left = count; left > 0 && !reader.ending; ) {
    let char = yield* reader.character(byBytes);
    if (!exact && char === byteToText(reader.delimiter)) break;
    if (!raw && char === '\\') char += yield* reader.character(byBytes);
    if (char !== '\\\n' && char !== '\0') left--;
    source += char;
  }
  return joinRawBytes(source);
}

/** Splits into at most `count` fields, of which the last takes the rest of the line. */
function splitLine({ text, mask }: MaskedLine, characters: string, count: number): string[] {
  const separators = separatorsOf(characters);

  const fields: string[] = [];
  for (let start = separators.skipSpace(mask, 0); start < mask.length; ) {
    let end = separators.find(mask, start);
    let next = separators.skipSpace(mask, end);
    if (next < mask.length && separators.isSeparator(mask, next))
      next = separators.skipSpace(mask, nextCharacter(mask, next));
    if (fields.length === count - 1 && next < mask.length) {
      for (end = mask.length; separators.isSpace(mask, end - 1); ) end--;
      next = mask.length;
    }
    fields.push(text.slice(start, end));
    start = next;
  }
  return fields;
}

function checkArrayName(name: string): void {
  if (!isName(name)) throw new BuiltinError(`\`${name}': not a valid identifier`);
}

function readSource(sh: ShellState, reader: RecordReader, flags: BuiltinFlags): Step<string> {
  const count = countOf(flags.get('N') ?? flags.get('n'), 'invalid number');
  const raw = flags.has('r');
  return count === undefined ? readLine(sh, reader, raw) : readCharacters(sh, reader, raw, count, flags.has('N'));
}

function* readTyped(sh: ShellState, reader: RecordReader, flags: BuiltinFlags, terminal: Terminal): Task<string> {
  Object.assign(terminal, { echo: !flags.has('s'), byLine: !flags.has('N') && !flags.has('n') && !flags.has('d') });
  sh.proc.printError(flags.get('p') ?? '');
  try {
    return yield* settle(readSource(sh, reader, flags));
  } finally {
    Object.assign(terminal, { echo: true, byLine: true });
  }
}

/** `read -t 0` */
function* peek(sh: ShellState, { file }: RecordReader): Task<number> {
  // Let the earlier stages of a pipeline write before looking for input.
  yield* sh.proc.sleep(0);
  const ready = file.read(1);
  if (ready) file.unread(ready);
  return ready ? 0 : 1;
}

function assignFields(sh: ShellState, names: readonly string[], fields: readonly string[], from = 0): Step<void> {
  for (let i = from; i < names.length; i++) {
    const pending = assignTo(sh, names[i], fields[i] ?? '');
    if (pending) return andThen(pending, () => assignFields(sh, names, fields, i + 1));
  }
}

function assignLine(sh: ShellState, names: readonly string[], flags: BuiltinFlags, given: string): Step<void> {
  const source = given.includes('\0') ? given.replaceAll('\0', '') : given;
  const line = flags.has('r') || !source.includes('\\') ? { text: source, mask: source } : resolveBackslashes(source);
  const separators = flags.has('N') ? '' : fieldSeparators(sh);
  const array = flags.get('a');
  if (array !== undefined) {
    checkArrayName(array);
    const { limits } = sh.proc;
    const fields = splitLine(line, separators, limits.words + 1);
    if (fields.length > limits.words) throw new LimitError(limits, 'words');
    return storeList(sh, resolveName(sh, array).name, fields);
  }
  return names.length > 0
    ? assignFields(sh, names, splitLine(line, separators, names.length))
    : assignTo(sh, 'REPLY', line.text);
}

export const read = defineBuiltin({
  name: 'read',
  usage: '[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]',
  summary: 'Read a line and split it into variables.',
  flags: 'ersa:d:i:n:N:p:t:u:',
  run(sh, names, flags) {
    const timeout = flags.get('t');
    if (timeout !== undefined && !/^\d*\.?\d*$/.test(timeout))
      throw new BuiltinError(`${timeout}: invalid timeout specification`);
    const reader = new RecordReader(sh, flags, timeout === undefined ? Infinity : Number(timeout) * 1000);
    if (timeout !== undefined && Number(timeout) === 0) return peek(sh, reader);
    const { terminal } = reader.file;
    const source = terminal ? readTyped(sh, reader, flags, terminal) : readSource(sh, reader, flags);
    const assigned = andThen(source, (text) => assignLine(sh, names, flags, text));
    return andThen(assigned, () => (reader.ending === 'timeout' ? TIMED_OUT : reader.ending ? 1 : 0));
  },
});

const untilNul = (text: string): string => (text.includes('\0') ? text.slice(0, text.indexOf('\0')) : text);

function* mapLines(sh: ShellState, [written = 'MAPFILE']: readonly string[], flags: BuiltinFlags): Task<number> {
  checkArrayName(written);
  const { name } = resolveName(sh, written);
  const reader = new RecordReader(sh, flags);
  const limit = countOf(flags.get('n'), 'invalid line count') || Infinity;
  const skipped = countOf(flags.get('s'), 'invalid line count') ?? 0;
  const origin = countOf(flags.get('O'), 'invalid array origin');
  const quantum = countOf(flags.get('c'), 'invalid callback quantum') || 5000;
  if (isAssociative(sh, name)) throw new BuiltinError(`${name}: not an indexed array`);
  if (origin === undefined) storeList(sh, name, []);
  // Without a count or a callback, `mapfile` takes all input, so it may read by the block.
  const takesAll = limit === Infinity && !flags.has('C');
  const ending = flags.has('t') ? '' : byteToText(reader.delimiter);
  for (let count = -skipped; count < limit && !reader.ending; ) {
    for (const record of takesAll ? yield* reader.records() : [yield* settle(reader.record())]) {
      if (sh.proc.due()) yield;
      if (count++ < 0 || (reader.ending && record === '')) continue;
      const line = untilNul(reader.ending ? record : record + ending);
      const index = (origin ?? 0) + count - 1;
      if (flags.has('C') && count % quantum === 0)
        yield* evaluate(sh, `${flags.get('C')} ${index} ${singleQuote(line)}`, '');
      store(sh, name, index, line);
    }
  }
  return 0;
}

export const [mapfile, readarray] = ['mapfile', 'readarray'].map((name) =>
  defineBuiltin({
    name,
    usage: '[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]',
    summary: 'Read lines into an indexed array.',
    flags: 'd:n:O:s:tu:C:c:',
    run: mapLines,
  }),
);
