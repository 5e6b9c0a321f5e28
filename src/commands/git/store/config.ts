import type { Files } from '../../../fs/files.ts';
import { dirName, resolvePath } from '../../../fs/paths.ts';
import type { Process } from '../../../kernel/index.ts';
import { failure, fatal } from '../errors.ts';
import { readIfFile } from './folder.ts';

export interface Setting {
  readonly key: string;
  /** None for a bare name, which means true. */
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
const MAX_INCLUDE_DEPTH = 10;

const readValue = (raw: string): string =>
  raw.trim().replace(/\\(.)|"/gs, (_, char?: string) => (char ? (ESCAPES[char] ?? char) : ''));

function spellValue(value: string): string {
  const escaped = value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\t', '\\t');
  return /^ | $|[#;]/.test(value) ? `"${escaped}"` : escaped;
}

function spellHeader(section: string): string {
  const [name, ...rest] = section.split('.');
  return rest.length > 0 ? `[${name} "${rest.join('.').replace(/["\\]/g, '\\$&')}"]\n` : `[${name}]\n`;
}

/** A key's first and last part count in any case. */
export const normalKey = (key: string): string => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());

export function parseFlag(key: string, value = 'true'): boolean {
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  if (/^(true|yes|on|always|-?\d+)$/i.test(value)) return true;
  throw fatal(`bad boolean config value '${value}' for '${key}'`);
}

/** One configuration file. Edits leave its comments and layout alone. */
export class ConfigFile {
  readonly #fs: Files;
  readonly path: string;

  constructor(fs: Files, path: string) {
    this.#fs = fs;
    this.path = path;
  }

  settings(scope: string): Setting[] {
    return this.#parse().items.flatMap(({ section, name, value }) =>
      name ? { key: `${section}.${name}`, value, origin: this.path, scope } : [],
    );
  }

  /** Puts a value, or nothing, in the place of the key's values that `replaces` picks. */
  set(key: string, value: string | undefined, replaces: (old: string) => boolean = () => true): void {
    const [, section, name] = /^([\w-]+(?:\..*)?)\.([a-z][a-z\d-]*)$/i.exec(key) ?? [];
    if (!name)
      throw key.includes('.') ? failure(`invalid key: ${key}`) : failure(`key does not contain a section: ${key}`, 2);
    const { text, items } = this.#parse();
    const inSection = items.filter((item) => `${item.section}.${name.toLowerCase()}` === normalKey(key));
    const old = inSection.filter((item) => item.name === name.toLowerCase() && replaces(item.value ?? ''));
    const line = value === undefined ? '' : `\t${name} = ${spellValue(value)}\n`;
    if (old.length > 0) {
      const emptied = !line && inSection.every((item) => !item.name || old.includes(item));
      this.#rewrite(text, emptied ? inSection : old, (item) => (item === old.at(-1) ? line : ''));
    } else if (line) {
      const end = inSection.at(-1)?.end ?? text.length;
      const added = inSection.length > 0 ? line : spellHeader(section) + line;
      this.#fs.writeFile(this.path, text.slice(0, end).replace(/[^\n]$/, '$&\n') + added + text.slice(end));
    }
  }

  add(key: string, value: string): void {
    this.set(key, value, () => false);
  }

  /** Without a new name, removes the section. Tells whether there was one. */
  moveSection(section: string, renamed?: string): boolean {
    const { text, items } = this.#parse();
    const found = items.filter((item) => item.section === section && !(renamed && item.name));
    if (found.length > 0) this.#rewrite(text, found, () => (renamed ? spellHeader(renamed) : ''));
    return found.length > 0;
  }

  #rewrite(text: string, items: readonly Item[], replace: (item: Item) => string): void {
    this.#fs.writeFile(
      this.path,
      items.reduceRight((all, item) => all.slice(0, item.start) + replace(item) + all.slice(item.end), text),
    );
  }

  #parse(): { text: string; items: Item[] } {
    const text = readIfFile(this.#fs, this.path) ?? '';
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

/** The settings of all files and of the environment, as they were when git started. The last one counts. */
export class Config {
  readonly system: ConfigFile;
  readonly global: ConfigFile;
  readonly local: ConfigFile;
  readonly settings: Setting[] = [];
  readonly #home: string;

  constructor({ fs, env }: Process, localPath: string) {
    this.#home = env.get('HOME') ?? '';
    this.system = new ConfigFile(fs, '/etc/gitconfig');
    this.global = new ConfigFile(fs, env.get('GIT_CONFIG_GLOBAL') ?? `${this.#home}/.gitconfig`);
    this.local = new ConfigFile(fs, localPath);
    const load = (file: ConfigFile, scope: string, depth = 0): void => {
      if (depth > MAX_INCLUDE_DEPTH) throw fatal(`exceeded maximum include depth (${MAX_INCLUDE_DEPTH})`);
      for (const setting of file.settings(scope)) {
        this.settings.push(setting);
        if (setting.key !== 'include.path' || !setting.value) continue;
        load(new ConfigFile(fs, resolvePath(dirName(file.path), this.expandHome(setting.value))), scope, depth + 1);
      }
    };
    load(this.system, 'system');
    load(new ConfigFile(fs, `${this.#home}/.config/git/config`), 'global');
    load(this.global, 'global');
    load(this.local, 'local');
    for (let i = 0; i < Number(env.get('GIT_CONFIG_COUNT')); i++) {
      const key = env.get(`GIT_CONFIG_KEY_${i}`);
      if (!key) throw fatal(`missing config key GIT_CONFIG_KEY_${i}`);
      this.settings.push({
        key: normalKey(key),
        value: env.get(`GIT_CONFIG_VALUE_${i}`),
        origin: '',
        scope: 'command',
      });
    }
  }

  all(key: string): string[] {
    const wanted = normalKey(key);
    return this.settings.filter((setting) => setting.key === wanted).map(({ value }) => value ?? 'true');
  }

  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  flag(key: string, fallback = false): boolean {
    return parseFlag(key, this.get(key) ?? `${fallback}`);
  }

  expandHome(path: string): string {
    return path.replace(/^~(?=\/)/, () => this.#home);
  }
}
