import { displayWidth } from '../text/width.ts';
import { asPlainText } from './escapes.ts';
import type { Key } from './keys.ts';

export interface InputMode {
  readonly echo: boolean;
  readonly byLine: boolean;
}

/** What a terminal driver does for a program that reads: it echoes, and lets a line be corrected before it is sent. */
export class ProgramInput {
  #line = '';

  /** Gives what to show, and what to send if anything: `null` is the end of input. */
  press({ name, raw }: Key, { echo, byLine }: InputMode): { echoed: string; sent?: string | null } {
    const text = name === 'enter' ? '\n' : name === undefined || name === 'tab' ? raw : '';
    const echoed = echo ? asPlainText(text) : '';
    if (name === 'ctrl-d') return { echoed, sent: this.#take(this.#line.length) || null };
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
