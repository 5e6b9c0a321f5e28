import { byteLength } from '../../text/codec.ts';

/** How long a command line gets by default. */
export const USUAL_LINE_BYTES = 131_072;

/** The room that words take on a command line, each with the NUL that ends it. */
export const sizeOf = (...words: string[]): number => words.reduce((size, word) => size + byteLength(word) + 1, 0);
