import type { TerminalSession } from '../sandbox/index.ts';
import { displayWidth } from '../text/width.ts';
import type { Display } from './display.ts';
import type { EditedLine } from './edited-line.ts';
import { asPlainText } from './escapes.ts';
import type { History } from './history.ts';
import type { Keystroke } from './keys.ts';

const MAX_LISTED = 200;

const shown = (text: string): string => asPlainText(text).replaceAll('\t', '    ').replaceAll('\n', '\n> ');

function commonStart(words: readonly string[]): string {
  const [first] = words;
  let length = first.length;
  for (const word of words) while (!word.startsWith(first.slice(0, length))) length--;
  return first.slice(0, length).replace(/[\\\ud800-\udbff]$/, '');
}

function inColumns(names: readonly string[], columns: number): string {
  const width = Math.max(...names.map(displayWidth)) + 2;
  const perRow = Math.max(1, Math.floor(columns / width));
  return names
    .map(
      (name, i) =>
        name + ((i + 1) % perRow === 0 || i === names.length - 1 ? '\n' : ' '.repeat(width - displayWidth(name))),
    )
    .join('');
}

/** The query of a search after a key, or `undefined` if that key ends the search. */
function nextQuery(query: string, { name, raw }: Keystroke): string | undefined {
  if (name === 'ctrl-r') return query;
  if (name === 'backspace') return query.replace(/.$/su, '');
  return name === undefined ? query + raw : undefined;
}

/** Editing one command at the prompt: history, search, completion and continuation lines. */
export class PromptEditor {
  readonly #text: string;
  readonly #line: EditedLine;
  readonly #display: Display;
  readonly #history: History;
  readonly #session: TerminalSession;

  constructor(text: string, line: EditedLine, display: Display, history: History, session: TerminalSession) {
    this.#text = text;
    this.#line = line;
    this.#display = display;
    this.#history = history;
    this.#session = session;
  }

  draw(): void {
    const { text, cursor } = this.#line;
    const { query, found } = this.#history;
    const prompt = query === undefined ? this.#text : `(${found ? '' : 'failed '}reverse-i-search)\`${shown(query)}': `;
    this.#display.draw(prompt + shown(text.slice(0, cursor)), shown(text.slice(cursor)));
  }

  /** Shows a command that did not come from the keys as entered. The line that is being edited stays as it is. */
  enter(command: string): void {
    void this.#display.print(`${this.#text}${shown(command)}\n`);
    this.#history.query = undefined;
    this.#history.add(command);
  }

  /** Takes a key. Gives the command once it is entered, which is empty after Ctrl-C, or `null` for Ctrl-D on an empty line. */
  async press(key: Keystroke, columns: number): Promise<string | null | undefined> {
    const line = this.#line;
    const { name } = key;
    if (this.#search(key)) return undefined;
    if (name === 'ctrl-d' && line.text === '') return null;
    if (name === 'ctrl-c' || (name === 'enter' && !(await this.#session.isIncomplete(`${line.text}\n`)))) {
      void this.#display.print(`${this.#text}${shown(line.text)}${name === 'enter' ? '' : '^C'}\n`);
      const command = name === 'enter' ? line.text : '';
      this.#history.add(command);
      return command;
    }
    if (name === 'enter') line.set(`${line.text}\n`);
    else if (name === 'tab') await this.#complete(columns);
    else if (name === 'up' || name === 'ctrl-p') line.set(this.#history.step(-1, line.text));
    else if (name === 'down' || name === 'ctrl-n') line.set(this.#history.step(1, line.text));
    else if (name === 'ctrl-l') void this.#display.print('\x1b[H\x1b[2J');
    else line.edit(key);
    return undefined;
  }

  /** Tells whether a search took the key. Any other key ends the search, and then has its usual effect. */
  #search(key: Keystroke): boolean {
    const { name } = key;
    const history = this.#history;
    const { query } = history;
    if (query === undefined && name !== 'ctrl-r') return false;
    const next = nextQuery(query ?? '', key);
    history.query = next;
    if (next !== undefined) this.#line.set(history.search(next, name === 'ctrl-r') ?? this.#line.text);
    if (name === 'ctrl-g') this.#line.set('');
    return next !== undefined;
  }

  async #complete(columns: number): Promise<void> {
    const line = this.#line;
    const { start, words, closingQuote = '' } = await this.#session.complete(line.text.slice(0, line.cursor));
    if (words.length === 0) return;
    const common = words.length === 1 && !words[0].endsWith('/') ? `${words[0]}${closingQuote} ` : commonStart(words);
    if (words.length === 1 || common.length > line.cursor - start) return line.replace(start, line.cursor, common);
    const names = words.slice(0, MAX_LISTED).map((word) => asPlainText(word.replace(/^.*\/(?=.)/, '')));
    const more = words.length > names.length ? `… and ${words.length - names.length} more\n` : '';
    void this.#display.print(`${this.#text}${shown(line.text)}\n${inColumns(names, columns)}${more}`);
  }
}
