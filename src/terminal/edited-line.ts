import type { Keystroke } from './keys.ts';

const graphemes = new Intl.Segmenter();

/** The text that is being edited, with the keys of readline that change it. */
export class EditedLine {
  text = '';
  cursor = 0;
  #killed = '';

  set(text: string): void {
    this.text = text;
    this.cursor = text.length;
  }

  replace(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
    this.cursor = start + text.length;
  }

  edit({ name, raw }: Keystroke): void {
    const { cursor, text } = this;
    const target = name === undefined ? undefined : this.#destination(name);
    if (target !== undefined) this.cursor = target;
    else if (name === undefined) this.replace(cursor, cursor, raw);
    else if (name === 'ctrl-y') this.replace(cursor, cursor, this.#killed);
    else if (name === 'backspace') this.replace(this.#before(cursor), cursor, '');
    else if (name === 'delete' || name === 'ctrl-d') this.replace(cursor, this.#after(cursor), '');
    else if (name === 'ctrl-u') this.#kill(0, cursor);
    else if (name === 'ctrl-k') this.#kill(cursor, text.length);
    else if (name === 'ctrl-w') this.#kill(text.slice(0, cursor).search(/\S*\s*$/), cursor);
    else if (name === 'alt-backspace') this.#kill(this.#wordStart(), cursor);
    else if (name === 'alt-d') this.#kill(cursor, this.#wordEnd());
    else if (name === 'ctrl-t') this.#transpose();
  }

  #destination(name: string): number | undefined {
    if (name === 'left' || name === 'ctrl-b') return this.#before(this.cursor);
    if (name === 'right' || name === 'ctrl-f') return this.#after(this.cursor);
    if (name === 'home' || name === 'ctrl-a') return 0;
    if (name === 'end' || name === 'ctrl-e') return this.text.length;
    if (name === 'word-left' || name === 'alt-b') return this.#wordStart();
    return name === 'word-right' || name === 'alt-f' ? this.#wordEnd() : undefined;
  }

  #before(at: number): number {
    return graphemes.segment(this.text).containing(at - 1)?.index ?? 0;
  }

  #after(at: number): number {
    return at + (graphemes.segment(this.text).containing(at)?.segment.length ?? 0);
  }

  #wordStart(): number {
    return this.text.slice(0, this.cursor).search(/[\p{L}\p{N}]*[^\p{L}\p{N}]*$/u);
  }

  #wordEnd(): number {
    return this.cursor + (/^[^\p{L}\p{N}]*[\p{L}\p{N}]*/u.exec(this.text.slice(this.cursor))?.[0].length ?? 0);
  }

  #kill(start: number, end: number): void {
    if (start < end) this.#killed = this.text.slice(start, end);
    this.replace(start, end, '');
  }

  #transpose(): void {
    const end = this.#after(this.cursor);
    const middle = this.#before(end);
    const start = this.#before(middle);
    this.replace(start, end, this.text.slice(middle, end) + this.text.slice(start, middle));
  }
}
