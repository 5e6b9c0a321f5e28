import {
  CommandError,
  defineCommand,
  forEachInput,
  type Process,
  type Task,
  type Wording,
} from '../../kernel/index.ts';
import type { Input } from '../../kernel/input.ts';
import { BYTE_STRINGS, decodeLatin1, toByteString } from '../../text/byte-strings.ts';
import { byteLength } from '../../text/codec.ts';
import { joinLines } from '../../text/lines.ts';
import { quoteIfNeeded, quoteName } from '../../text/quote.ts';

/** Finds the last separator that ends by `limit`. */
type Finder = (text: string, limit: number) => { start: number; end: number } | null;

const wording: Wording = (name, opened) =>
  opened ? `${quoteIfNeeded(name)}: read error` : `failed to open ${quoteName(name)} for reading`;

export const tac = defineCommand({
  name: 'tac',
  summary: 'Print files with their lines in reverse order.',
  options: {
    before: { short: 'b', help: 'the separator starts a record instead of ending it' },
    regex: { short: 'r', help: 'the separator is a regular expression' },
    separator: { short: 's', value: 'STRING', default: '\n', help: 'records end in STRING' },
  },
  *run(proc, { before, regex, separator }, operands) {
    if (!regex && !before && byteLength(separator) === 1) {
      return yield* forEachInput(
        proc,
        operands,
        (input) => reverseLines(proc, input, toByteString(separator)),
        wording,
      );
    }
    const findLast = regex ? yield* patternFinder(proc, separator) : stringFinder(separator || '\0');
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        const text = yield* input.readAllText();
        let end = text.length;
        for (let found = findLast(text, end); found; found = findLast(text, found.start)) {
          const start = before ? found.start : found.end;
          proc.stdout.print(text.slice(start, end));
          end = start;
          if (proc.due()) yield;
        }
        proc.stdout.print(text.slice(0, end));
      },
      wording,
    );
  },
});

/** The usual case goes a block at a time, so that the input need not fit in one string. */
function* reverseLines(proc: Process, input: Input, separator: string): Task {
  proc.stdout.useCodec(BYTE_STRINGS);
  const delimiter = separator.charCodeAt(0);
  const blocks: Uint8Array[] = [];
  for (let block = yield* input.readLineBytes(delimiter); block; block = yield* input.readLineBytes(delimiter)) {
    proc.reserve(block.length);
    blocks.push(block);
  }
  for (let block = blocks.pop(); block; block = blocks.pop()) {
    const lines = decodeLatin1(block).split(separator);
    const unended = lines.pop();
    yield* proc.stdout.write(unended + joinLines(lines.reverse(), separator));
    proc.reserve(-block.length);
  }
}

const stringFinder =
  (separator: string): Finder =>
  (text, limit) => {
    const start = limit < separator.length ? -1 : text.lastIndexOf(separator, limit - separator.length);
    return start < 0 ? null : { start, end: start + separator.length };
  };

function* patternFinder(proc: Process, pattern: string): Task<Finder> {
  if (pattern === '') throw new CommandError('separator cannot be empty');
  // Loaded only here, to keep this family small.
  const { loadPattern } = yield* proc.await(import('../../kernel/command/pattern.ts'));
  const regex = yield* loadPattern(proc, pattern, { dialect: 'emacs' });
  return (text, limit) => {
    const searched = text.slice(0, limit);
    for (let reach = 1; reach < 2 * limit; reach *= 2) {
      let last: ReturnType<Finder> = null;
      for (let from = Math.max(0, limit - reach); from < limit; from = last.start + 1) {
        const match = regex.exec(searched, from);
        if (!match || match.start < from || match.start === limit) break;
        last = match;
      }
      if (last) return last;
    }
    return null;
  };
}
