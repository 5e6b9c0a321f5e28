/** The text of one turn, with an empty line between what the model says in one step and in the next. */
export class TurnText {
  readonly #emit: (text: string) => void;
  #paragraph = '';
  #hasEnded = false;

  constructor(emit: (text: string) => void) {
    this.#emit = emit;
  }

  add(piece: string): void {
    const separator = this.#hasEnded && this.#paragraph ? '\n\n' : '';
    this.#paragraph = this.#hasEnded ? piece : this.#paragraph + piece;
    this.#hasEnded = false;
    this.#emit(separator + piece);
  }

  endParagraph(): void {
    this.#hasEnded = true;
  }

  /** Adds a paragraph that came through a tool, unless the model has just said the same. */
  addWhole(text: string): void {
    if (text.trim() && text.trim() !== this.#paragraph.trim()) this.add(text);
    this.endParagraph();
  }
}
