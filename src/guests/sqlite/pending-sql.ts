/** What ends each kind of quoted text, by the character that opens it. */
const CLOSERS: Readonly<Record<string, string>> = { "'": "'", '"': '"', '`': '`', '[': ']' };
const COMMENT_END = '*/';
const OPENER = /['"`[]|--|\/\*/g;

/** Collects the lines of SQL until they make whole statements. It looks at each line once, however long the SQL gets. */
export class PendingSql {
  #text = '';
  /** What would end the quoted text or comment in which the last line stopped. */
  #closer: string | undefined;
  /** The last character outside comments that is not white space. */
  #lastCharacter = '';

  get isEmpty(): boolean {
    return this.#text === '';
  }

  /** Lines that hold only comments are dropped, unless they are within a statement. */
  add(line: string): void {
    this.#text = this.isEmpty ? line.trimStart() : `${this.#text}\n${line}`;
    for (let at = 0; at < line.length; )
      at = this.#closer ? this.#skipTo(this.#closer, line, at) : this.#scan(line, at);
    if (this.#lastCharacter === '' && !this.#closer) this.#text = '';
  }

  /** `isComplete` is SQLite's own test. It is needed only for a trigger, whose body has semicolons of its own. */
  isWhole(isComplete: (sql: string) => boolean): boolean {
    if (this.#closer || this.#lastCharacter !== ';') return false;
    return !/trigger/i.test(this.#text) || isComplete(`${this.#text}\n`);
  }

  /** Gives the SQL, and starts again. */
  take(): string {
    const text = this.#text;
    this.#text = '';
    this.#closer = undefined;
    this.#lastCharacter = '';
    return text;
  }

  #skipTo(closer: string, line: string, from: number): number {
    const found = line.indexOf(closer, from);
    if (found < 0) return line.length;
    this.#closer = undefined;
    return found + closer.length;
  }

  /** Reads up to the start of the next quoted text or comment, and gives the place after that. */
  #scan(line: string, from: number): number {
    OPENER.lastIndex = from;
    const found = OPENER.exec(line);
    this.#lastCharacter = line.slice(from, found?.index).trimEnd().at(-1) ?? this.#lastCharacter;
    if (!found || found[0] === '--') return line.length;
    this.#closer = CLOSERS[found[0]] ?? COMMENT_END;
    if (this.#closer !== COMMENT_END) this.#lastCharacter = found[0];
    return OPENER.lastIndex;
  }
}
