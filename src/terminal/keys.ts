export interface Keystroke {
  /** Such as `enter` or `ctrl-c`. It is missing for text to insert. */
  readonly name?: string;
  /** What the terminal sent. */
  readonly raw: string;
}

const NAMES: Record<string, string> = {
  '\r': 'enter',
  '\n': 'enter',
  '\r\n': 'enter',
  '\t': 'tab',
  '\x7f': 'backspace',
  '\b': 'backspace',
  '\x1b': 'escape',
  '\x1b\x7f': 'alt-backspace',
  '\x1b[3~': 'delete',
  '\x1b[1~': 'home',
  '\x1b[4~': 'end',
};
const CURSOR_KEYS: Record<string, string> = { A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end' };

export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';
const TOKEN = /\x1b\[[\d;?]*[@-~]|\x1bO.|\x1b[^\x1b]?|\r\n|[\0-\x1f\x7f]|[^\0-\x1f\x7f]+/sy;

function nameOf(raw: string): string | undefined {
  const [, modified, letter] = /^\x1b[[O](1;\d)?([A-H])$/.exec(raw) ?? [];
  if (letter) return (modified ? 'word-' : '') + CURSOR_KEYS[letter];
  if (Object.hasOwn(NAMES, raw)) return NAMES[raw];
  if (raw[0] === '\x1b') return raw.length === 2 ? `alt-${raw[1]}` : 'unknown';
  return raw < ' ' ? `ctrl-${String.fromCharCode(raw.charCodeAt(0) + 96)}` : undefined;
}

/** Splits what a terminal sends into keys. A paste is one piece of text, however it arrives and whatever it holds. */
export class KeyReader {
  #paste: string | undefined;

  read(data: string): Keystroke[] {
    const keys: Keystroke[] = [];
    for (let at = 0; at < data.length; ) {
      if (this.#paste !== undefined) {
        const end = data.indexOf(PASTE_END, at);
        this.#paste += data.slice(at, end < 0 ? undefined : end);
        if (end < 0) break;
        keys.push({ raw: this.#paste.replace(/\r\n?/g, '\n').replace(/[\0-\x08\x0b-\x1f\x7f]/g, '') });
        this.#paste = undefined;
        at = end + PASTE_END.length;
        continue;
      }
      TOKEN.lastIndex = at;
      const raw = TOKEN.exec(data)?.[0] ?? data[at];
      at += raw.length;
      if (raw === PASTE_START) this.#paste = '';
      else keys.push({ name: nameOf(raw), raw });
    }
    return keys;
  }
}
