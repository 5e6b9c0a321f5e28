import { CommandError, defineCommand, forEachInput, ZERO_TERMINATED } from '../../kernel/index.ts';
import { BYTE_STRINGS, toByteString } from '../../text/byte-strings.ts';
import { LineReader } from './line-reader.ts';

function parseDelimiters(list: string): string[] {
  return Array.from(toByteString(list || '\\0').matchAll(/\\(.)|./gs), ([whole, letter]) => {
    if (whole === '\\') throw new CommandError(`delimiter list ends with an unescaped backslash: ${list}`);
    if (letter === undefined) return whole;
    return letter === '0' ? '' : ('\b\t\n\v\f\r'['btnvfr'.indexOf(letter)] ?? letter);
  });
}

export const paste = defineCommand({
  name: 'paste',
  summary: 'Print files side by side, with tabs between them.',
  options: {
    delimiters: {
      short: 'd',
      value: 'LIST',
      parse: parseDelimiters,
      default: ['\t'],
      help: 'use these characters in turn instead of tabs',
    },
    serial: { short: 's', help: "join each file's lines into one" },
    zeroTerminated: ZERO_TERMINATED,
  },
  *run(proc, { delimiters, serial, zeroTerminated }, operands) {
    proc.stdout.useCodec(BYTE_STRINGS);
    const end = zeroTerminated ? '\0' : '\n';
    const before = (index: number): string => (index === 0 ? '' : delimiters[(index - 1) % delimiters.length]);
    if (serial) {
      return yield* forEachInput(proc, operands, function* (input) {
        input.codec = BYTE_STRINGS;
        let count = 0;
        const delimiter = end.charCodeAt(0);
        for (let lines = yield* input.readLines(delimiter); lines; lines = yield* input.readLines(delimiter)) {
          yield* proc.stdout.write(lines.map((line) => before(count++) + line).join(''));
        }
        proc.stdout.print(end);
      });
    }
    const readers: LineReader[] = [];
    for (const name of operands.length > 0 ? operands : ['-']) {
      const shared = name === '-' ? readers.find((reader) => reader.name === '-') : undefined;
      readers.push(shared ?? new LineReader(yield* proc.open(name), zeroTerminated));
    }
    for (;;) {
      let row = '';
      let anyLeft = false;
      for (let i = 0; i < readers.length; i++) {
        const line = readers[i].take() ?? (yield* readers[i].read());
        anyLeft ||= line !== undefined;
        row += before(i) + (line ?? '');
      }
      if (!anyLeft) return;
      proc.stdout.print(row + end);
      if (proc.due()) yield;
    }
  },
});
