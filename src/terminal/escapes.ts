/** Shows control characters as `^[` and the like, so that the text cannot drive the terminal. */
export const asPlainText = (text: string): string =>
  text
    .replace(/\r(?=\n)/g, '')
    .replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, (char) =>
      char > '\x7f' ? '\ufffd' : `^${String.fromCharCode(char.charCodeAt(0) ^ 64)}`,
    );

/** Colours, cursor movement and erasing. Queries, titles, links and the clipboard are not among them. */
const HARMLESS = /(\x1b\[[\d;:]*[mA-HJK]|\x1b\[\?25[hl]|[\x07\b\r])/;

/** A program asks for the marks around pasted text with `h`, and for none with `l`. */
const PASTE_MODE = /\x1b\[\?2004([hl])/g;

/** Lets through the escapes that programs draw with, and shows all others as text. */
export class EscapeFilter {
  /** The running program has asked to be told where pasted text starts and ends. */
  marksPastes = false;
  #unfinished = '';

  pass(piece: string): string {
    const text = this.#unfinished + piece;
    this.#unfinished = /\x1b(\[[\d;:?]{0,40})?$/.exec(text.slice(-50))?.[0] ?? '';
    const whole = text.slice(0, text.length - this.#unfinished.length).replace(PASTE_MODE, (_escape, mode) => {
      this.marksPastes = mode === 'h';
      return '';
    });
    const parts = whole.split(HARMLESS);
    return parts.map((part, i) => (i % 2 === 1 ? part : asPlainText(part))).join('');
  }
}

export const withoutEscapes = (text: string): string => text.replace(/\x1b\[[\d;:?]*[@-~]/g, '');
