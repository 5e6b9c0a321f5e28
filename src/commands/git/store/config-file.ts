import type { Files } from '../../../fs/files.ts';
import { failure, fatal } from '../errors.ts';
import { readIfFile } from './folder.ts';

export interface Setting {
  readonly key: string;
  /** Undefined where the name has no `=` after it, which means true. */
  readonly value: string | undefined;
  readonly origin: string;
  readonly scope: string;
}

/** A section's header, or a setting with its whole line. */
interface Item {
  readonly section: string;
  readonly name?: string;
  readonly value?: string;
  readonly start: number;
  readonly end: number;
}

const TOKEN =
  /[ \t\r\ufeff]*(?:(?:[#;].*)?\r?(?:\n|$)|\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\](?:[ \t\r]*\n)?|([a-z][a-z\d-]*)[ \t]*(?:=((?:"(?:[^"\\\n]|\\[\s\S])*"|\\[\s\S]|[^"\\\n#;])*))?(?:[#;].*)?\r?(?:\n|$))/iy;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', b: '\b', '\n': '' };

const readValue = (raw: string): string =>
  raw
    .trim()
    .replace(/"(?:[^"\\]|\\.)*"|\\.|\t/gs, (piece) => (piece === '\t' ? ' ' : piece))
    .replace(/\\(.)|"/gs, (_, char?: string) => (char ? (ESCAPES[char] ?? char) : ''));

function spellValue(value: string): string {
  const escaped = value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\t', '\\t');
  return /^ | $|[#;]/.test(value) ? `"${escaped}"` : escaped;
}

function spellHeader(section: string): string {
  const [name, ...rest] = section.split('.');
  return rest.length > 0 ? `[${name} "${rest.join('.').replace(/["\\]/g, '\\$&')}"]\n` : `[${name}]\n`;
}

/** Puts a key's first and last part in lower case, since only the subsection between them is case-sensitive. */
export const normalKey = (key: string): string => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());

export function parseFlag(key: string, value = 'true'): boolean {
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  if (/^(true|yes|on|always)$/i.test(value)) return true;
  if (/^-?\d+[kmg]?$/i.test(value)) return parseNumber(key, value) !== 0;
  throw fatal(`bad boolean config value '${value}' for '${key}'`);
}

export function parseNumber(key: string, value = ''): number {
  const [, digits, unit] = /^\s*([-+]?\d+|0x[\da-f]+)([kmg]?)$/i.exec(value) ?? [];
  if (!digits) throw fatal(`bad numeric config value '${value}' for '${key}': invalid unit`);
  return Number(digits) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase());
}

export const isKey = (key: string): boolean =>
  /^[a-z\d-]*(\.[^\n]*)?\.[a-z][a-z\d-]*$/i.test(key) && !/^\.[^.]*$/.test(key);

export function checkKey(key: string): void {
  if (!/.\./.test(key)) throw failure(`key does not contain a section: ${key}`, 2);
  if (key.endsWith('.')) throw failure(`key does not contain variable name: ${key}`, 2);
  if (!isKey(key)) throw failure(`invalid key: ${key}`);
}

/** One configuration file. Edits leave its comments and layout alone. */
export class ConfigFile {
  readonly #fs: Files;
  readonly path: string;

  readonly #text: string | undefined;
  onWrite = (): void => {};

  /** With `text`, the settings are read from that, and `path` only says where they come from. */
  constructor(fs: Files, path: string, text?: string) {
    this.#fs = fs;
    this.#text = text;
    this.path = path;
  }

  settings(scope: string): Setting[] {
    return this.#parse().items.flatMap(({ section, name, value }) =>
      name ? { key: `${section}.${name}`, value, origin: this.path, scope } : [],
    );
  }

  /** Puts a value, or nothing, in the place of the key's values that `replaces` picks. */
  set(key: string, value: string | undefined, replaces: (old: string) => boolean = () => true): void {
    checkKey(key);
    const [section, name] = [key.slice(0, key.lastIndexOf('.')), key.slice(key.lastIndexOf('.') + 1)];
    const { text, items } = this.#parse();
    const inSection = items.filter((item) => `${item.section}.${name.toLowerCase()}` === normalKey(key));
    const old = inSection.filter((item) => item.name === name.toLowerCase() && replaces(item.value ?? ''));
    const line = value === undefined ? '' : `\t${name} = ${spellValue(value)}\n`;
    if (old.length > 0) {
      const end = items.find((item) => !item.name && item.start > old[old.length - 1].start)?.start;
      const start = items.findLast((item) => item.end <= inSection[0].start)?.end;
      const hasComment = /^\s*[#;]/m.test(text.slice(start, end));
      const emptied = !line && !hasComment && inSection.every((item) => !item.name || old.includes(item));
      this.#rewrite(
        text,
        emptied ? inSection : old,
        (item) => (text[item.start - 1] === ']' && !emptied ? '\n' : '') + (item === old.at(-1) ? line : ''),
      );
    } else if (line) {
      const end = inSection.at(-1)?.end ?? text.length;
      const added = inSection.length > 0 ? line : spellHeader(section) + line;
      this.#write(text.slice(0, end).replace(/[^\n]$/, '$&\n') + added + text.slice(end));
    }
  }

  add(key: string, value: string): void {
    this.set(key, value, () => false);
  }

  /** Renames a section, or without a new name removes it. Tells whether there was one. */
  moveSection(section: string, renamed?: string): boolean {
    const { text, items } = this.#parse();
    const found = items.filter((item) => item.section === section && !(renamed && item.name));
    if (found.length > 0) this.#rewrite(text, found, () => (renamed ? spellHeader(renamed) : ''));
    return found.length > 0;
  }

  /** Repeats each part of a section under another name, right after it. */
  copySection(section: string, copy: string): void {
    const { text, items } = this.#parse();
    const headers = items.filter(({ name }) => !name);
    const parts = headers.map((header, at) => ({
      ...header,
      body: header.end,
      end: headers[at + 1]?.start ?? text.length,
    }));
    const found = parts.filter((part) => part.section === section);
    const bodyAt = (item: Item): string => text.slice(found.find((part) => part === item)?.body, item.end);
    if (found.length > 0)
      this.#rewrite(text, found, (item) => text.slice(item.start, item.end) + spellHeader(copy) + bodyAt(item));
  }

  #rewrite(text: string, items: readonly Item[], replace: (item: Item) => string): void {
    this.#write(items.reduceRight((all, item) => all.slice(0, item.start) + replace(item) + all.slice(item.end), text));
  }

  #write(text: string): void {
    if (this.#fs.find(`${this.path}.lock`))
      throw failure(`could not lock config file ${this.path.replace(`${this.#fs.getcwd()}/`, '')}: File exists`, 255);
    this.#fs.writeFile(this.path, text);
    this.onWrite();
  }

  #parse(): { text: string; items: Item[] } {
    const text = this.#text ?? readIfFile(this.#fs, this.path) ?? '';
    const items: Item[] = [];
    for (let start = 0, section = ''; start < text.length; start = TOKEN.lastIndex) {
      TOKEN.lastIndex = start;
      const match = TOKEN.exec(text);
      if (!match) throw fatal(`bad config line ${text.slice(0, start).split('\n').length} in file ${this.path}`);
      const [, header, subsection, name, raw] = match;
      if (header)
        section = header.toLowerCase() + (subsection === undefined ? '' : `.${subsection.replace(/\\(.)/g, '$1')}`);
      if (header || name)
        items.push({ section, name: name?.toLowerCase(), value: raw && readValue(raw), start, end: TOKEN.lastIndex });
    }
    return { text, items };
  }
}
