import { displayWidth } from '../text/width.ts';
import { asPlainText } from './escapes.ts';
import { type Key, PASTE_END, PASTE_START } from './keys.ts';

export interface InputMode {
  readonly echo: boolean;
  readonly byLine: boolean;
}

/** What a terminal driver does for a program that reads: it echoes, and lets a line be corrected before it is sent. */
export class ProgramInput {
  #line = '';

  /** Gives what to show, and what to send if anything: `null` is the end of input. */
  press(
    { name, raw }: Key,
    { echo, byLine }: InputMode,
    marksPastes = false,
  ): { echoed: string; sent?: string | null } {
    const text = name === 'enter' ? '\n' : name === undefined || name === 'tab' ? raw : '';
    const echoed = echo ? asPlainText(text) : '';
    // A program that edits lines itself gets Ctrl-D as a key, and several lines at once only from a paste.
    if (!byLine && marksPastes && name === undefined && text.includes('\n'))
      return { echoed, sent: PASTE_START + text + PASTE_END };
    if (name === 'ctrl-d' && byLine) return { echoed, sent: this.#take(this.#line.length) || null };
    if (!byLine) return { echoed, sent: text || raw };
    if (name === 'backspace' || name === 'ctrl-u' || name === 'ctrl-w') {
      const [erased = ''] = { backspace: /.$/su, 'ctrl-u': /.*/s, 'ctrl-w': /\S*\s*$/ }[name].exec(this.#line) ?? [];
      this.#line = this.#line.slice(0, this.#line.length - erased.length);
      return { echoed: echo ? '\b \b'.repeat(displayWidth(erased)) : '' };
    }
    this.#line += text;
    return { echoed, sent: this.#take(this.#line.lastIndexOf('\n') + 1) || undefined };
  }

  #take(length: number): string {
    const taken = this.#line.slice(0, length);
    this.#line = this.#line.slice(length);
    return taken;
  }
}
