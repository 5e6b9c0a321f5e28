// An engine does not copy on `+`, but keeps a link to both halves. So a text that grew by single characters takes
// thirty times its length, until something needs it in one piece.

/** About what a link takes, twice over. */
const LINK_BYTES = 64;
const SPARE_BYTES = 4096;
const ANYWHERE = /(?:)/;

/** Has the engine drop a text's links, as it must for a search. */
export function flatten(text: string): string {
  ANYWHERE.test(text);
  return text;
}

/** A copy that stands alone. A slice keeps all of the text that it was cut from alive. */
export const detach = (text: string): string => flatten(` ${text}`).slice(1);

/** Joins strings in a loop that grows one, and flattens it whenever the links outweigh it. */
export class Joiner {
  #linkBytes = 0;

  join(text: string, addition: string): string {
    const joined = text + addition;
    this.#linkBytes += LINK_BYTES;
    if (this.#linkBytes < joined.length + SPARE_BYTES) return joined;
    this.#linkBytes = 0;
    return flatten(joined);
  }
}
