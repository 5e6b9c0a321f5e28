import { defineCommand, forEachInput, UsageError, ZERO_TERMINATED } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { concatBytes, NEWLINE, NO_BYTES } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import { complementRanges, parseRanges, type Range } from '../../text/ranges.ts';

interface Selection {
  readonly ranges: readonly Range[];
  readonly lineEnd: number;
  readonly separator: number;
  /** What goes between the chosen parts. */
  readonly joint: Uint8Array;
  readonly onlyDelimited: boolean;
}

export const cut = defineCommand({
  name: 'cut',
  summary: 'Print chosen parts of each line.',
  usage: 'OPTION... [FILE]...',
  options: {
    bytes: { short: 'b', value: 'LIST', repeats: true, help: 'choose these bytes' },
    characters: { short: 'c', value: 'LIST', repeats: true, help: 'the same as -b, as in GNU cut' },
    delimiter: { short: 'd', value: 'CHAR', help: 'fields end in CHAR instead of a tab' },
    fields: { short: 'f', value: 'LIST', repeats: true, help: 'choose these fields' },
    noSplit: { short: 'n', long: false, help: 'changes nothing, as in GNU cut' },
    complement: { help: 'choose all the others' },
    onlyDelimited: { short: 's', help: 'leave out lines that have no delimiter' },
    outputDelimiter: { value: 'STRING', help: 'put STRING between the parts' },
    zeroTerminated: ZERO_TERMINATED,
  },
  notes: 'A LIST is made of N, N-M, N- and -M, with commas between them.',
  *run(proc, flags, operands) {
    const { delimiter, outputDelimiter, onlyDelimited } = flags;
    const lists = [...flags.bytes, ...flags.characters, ...flags.fields];
    const byField = flags.fields.length > 0;
    const separator = encode(delimiter === '' ? '\0' : (delimiter ?? '\t'));
    if (lists.length > 1) throw new UsageError('only one list may be specified');
    if (separator.length > 1) throw new UsageError('the delimiter must be a single character');
    if (lists.length === 0) throw new UsageError('you must specify a list of bytes, characters, or fields');
    if (!byField && delimiter !== undefined)
      throw new UsageError('an input delimiter may be specified only when operating on fields');
    if (!byField && onlyDelimited)
      throw new UsageError('suppressing non-delimited lines makes sense\n\tonly when operating on fields');
    const ranges = parseRanges(lists[0], byField ? 'fields' : 'bytes');
    if (typeof ranges === 'string') throw new UsageError(ranges);
    const lineEnd = flags.zeroTerminated ? 0 : NEWLINE;
    const defaultJoint = byField ? separator : NO_BYTES;
    const selection: Selection = {
      ranges: flags.complement ? complementRanges(ranges) : ranges,
      lineEnd,
      separator: separator[0],
      joint: outputDelimiter === undefined ? defaultJoint : encode(outputDelimiter || '\0'),
      onlyDelimited,
    };
    // Where fields end as lines do, the whole input is one line.
    const isOneLine = byField && separator[0] === lineEnd;
    const shown = new ByteBuffer();
    yield* forEachInput(proc, operands, function* (input) {
      for (;;) {
        const read = isOneLine ? yield* input.readAll() : yield* input.readLineBytes(lineEnd);
        if (!read?.length) return;
        const block = read.at(-1) === lineEnd ? read : concatBytes([read, Uint8Array.of(lineEnd)]);
        if (isOneLine) cutFields(block, 0, block.length - 1, selection, shown);
        else cutLines(block, byField ? cutFields : cutBytes, selection, shown);
        yield* proc.stdout.write(shown.take());
      }
    });
  },
});

function cutLines(block: Uint8Array, cutLine: typeof cutBytes, selection: Selection, shown: ByteBuffer): void {
  for (let start = 0; start < block.length; ) {
    const end = block.indexOf(selection.lineEnd, start);
    cutLine(block, start, end, selection, shown);
    start = end + 1;
  }
}

function cutBytes(
  block: Uint8Array,
  start: number,
  end: number,
  { ranges, joint, lineEnd }: Selection,
  shown: ByteBuffer,
): void {
  for (let i = 0; i < ranges.length && start + ranges[i][0] <= end; i++) {
    if (i > 0) shown.append(joint);
    shown.append(block, start + ranges[i][0] - 1, Math.min(end, start + ranges[i][1]));
  }
  shown.push(lineEnd);
}

function cutFields(block: Uint8Array, start: number, end: number, selection: Selection, shown: ByteBuffer): void {
  const { ranges, separator, joint } = selection;
  let anyShown = false;
  for (let at = start, field = 1, range = 0; at <= end; at++, field++) {
    const fieldStart = at;
    while (at < end && block[at] !== separator) at++;
    if (field === 1 && at === end) {
      if (selection.onlyDelimited) return;
      shown.append(block, start, end);
      break;
    }
    if (range === ranges.length) break;
    if (field < ranges[range][0]) continue;
    if (anyShown) shown.append(joint);
    shown.append(block, fieldStart, at);
    anyShown = true;
    if (field === ranges[range][1] && ++range === ranges.length) break;
  }
  shown.push(selection.lineEnd);
}
