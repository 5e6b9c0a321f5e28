// How xargs splits its input.
import { CommandError, type Input, type Task } from '../../kernel/index.ts';
import { byteToText } from '../../text/codec.ts';
import { splitLines } from '../../text/lines.ts';

export interface InputItem {
  readonly text: string;
  /** For `-L`. A line with a blank at its end goes on in the next. */
  readonly endsLine: boolean;
}

/** Gives the items of the next block of input. They are made one by one, so those before a fault still count. */
export type ItemReader = () => Task<Iterable<InputItem> | null>;

export const delimitedItems = (input: Input, delimiter: number): ItemReader =>
  function* () {
    const block = yield* input.readLineBlock(delimiter);
    return block === null ? null : splitLines(block, byteToText(delimiter)).map((text) => ({ text, endsLine: true }));
  };

const PIECE = /[ \t]+|\n|[\v\f\r]+|[^ \t\n'"\\]+|\\.?|'[^'\n]*'|"[^"\n]*"|['"]/gs;

/** Words with blanks between them, or with `wholeLines` lines. Quotes and backslashes protect what they hold. */
export const quotedItems = (input: Input, wholeLines: boolean): ItemReader =>
  function* () {
    let block = yield* input.readLineBlock();
    for (let more = block; more?.endsWith('\\\n'); block += more ?? '') more = yield* input.readLineBlock();
    return block === null ? null : splitQuoted(block, wholeLines);
  };

function unquote(piece: string): string {
  if (piece[0] === '\\') return piece.slice(1);
  return piece[0] === '"' || piece[0] === "'" ? piece.slice(1, -1) : piece;
}

function* splitQuoted(block: string, wholeLines: boolean): Generator<InputItem> {
  let text: string | undefined;
  for (const [piece] of block.matchAll(PIECE)) {
    const [first] = piece;
    // Any white space is skipped before an item, though only blanks end one.
    if (text === undefined && '\v\f\r'.includes(first)) continue;
    if (first === '\n' || ((first === ' ' || first === '\t') && (!wholeLines || text === undefined))) {
      if (text !== undefined) yield { text, endsLine: first === '\n' };
      text = undefined;
    } else if (piece === '"' || piece === "'") {
      throw new CommandError(
        `unmatched ${piece === '"' ? 'double' : 'single'} quote; by default quotes are special to xargs unless you use the -0 option`,
      );
    } else text = (text ?? '') + unquote(piece);
  }
  if (text) yield { text, endsLine: true };
}
