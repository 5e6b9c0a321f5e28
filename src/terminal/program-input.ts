import { EditedLine } from './edited-line.ts';
import { asPlainText } from './escapes.ts';
import { History } from './history.ts';
import { type Keystroke, PASTE_END, PASTE_START } from './keys.ts';

export interface InputMode {
  readonly echo: boolean;
  readonly byLine: boolean;
}

/** The text that a key types. It is empty for a key that edits or moves. */
function textOf({ name, raw }: Keystroke): string {
  if (name === 'enter') return '\n';
  return name === undefined || name === 'tab' ? raw : '';
}

const shown = (text: string): string => asPlainText(text).replaceAll('\t', '    ');

/** The input of a program that reads: it is echoed, and a line can be edited or taken from earlier ones before it is sent. */
export class ProgramInput {
  readonly #line = new EditedLine();
  readonly #history = new History([]);

  /**
   * Takes a key. Gives the text to echo, and the text to send to the program if there is any; `null` is the end of
   * input.
   */
  press(key: Keystroke, { echo, byLine }: InputMode, marksPastes = false): { echoed: string; sent?: string | null } {
    const line = this.#line;
    const { name, raw } = key;
    const send = (text: string): { echoed: string; sent: string } => ({
      echoed: echo ? asPlainText(text) : '',
      sent: text,
    });
    // A program that edits lines itself gets Ctrl-D as a key, and several lines at once only from a paste.
    if (!byLine && marksPastes && name === undefined && raw.includes('\n'))
      return { ...send(raw), sent: PASTE_START + raw + PASTE_END };
    if (!byLine) return textOf(key) ? send(textOf(key)) : { echoed: '', sent: raw };
    if (name === 'ctrl-d' && line.text === '') return { echoed: '', sent: null };
    if (name === 'ctrl-d' && line.cursor === line.text.length) return send(this.#take(line.text.length));
    if (name === 'up' || name === 'down') line.set(this.#history.step(name === 'up' ? -1 : 1, line.text));
    else if (name === 'enter') line.set(`${line.text}\n`);
    else line.edit(name === 'tab' ? { raw } : key);
    const whole = this.#take(line.text.lastIndexOf('\n') + 1);
    if (whole === '') return { echoed: '' };
    if (echo) this.#history.add(whole.slice(0, -1));
    return send(whole);
  }

  /** What is typed and not sent, before and after the cursor. `ahead` are the keys that no program has asked for yet. */
  unsent(ahead: readonly Keystroke[]): [string, string] {
    const line = Object.assign(new EditedLine(), this.#line);
    for (const key of ahead) line.edit(textOf(key) ? { raw: textOf(key) } : key);
    return [shown(line.text.slice(0, line.cursor)), shown(line.text.slice(line.cursor))];
  }

  /** Drops the half-typed line, as Ctrl-C does. */
  clear(): void {
    this.#line.set('');
  }

  #take(length: number): string {
    const { text } = this.#line;
    if (length > 0) this.#line.set(text.slice(length));
    return text.slice(0, length);
  }
}
