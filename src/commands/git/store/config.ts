import { dirName, joinPath } from '../../../fs/paths.ts';
import type { Environment, Process } from '../../../kernel/index.ts';
import { memoize } from '../../../text/cache.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { addToGroup } from '../../../text/groups.ts';
import { failure, fatal } from '../errors.ts';
import type { Setting } from './config-file.ts';
import { ConfigFile, isKey, normalKey, parseFlag, parseNumber } from './config-file.ts';
import type { Folder } from './folder.ts';

const MAX_INCLUDE_DEPTH = 10;
const NO_VALUES: readonly string[] = [];
/** Some settings are looked up for each file. */
const recentNormalKey = memoize(normalKey);

/** The settings of all files and of the environment. The last one counts. */
export class Config {
  readonly system: ConfigFile;
  readonly global: ConfigFile;
  readonly local: ConfigFile;
  readonly worktree: ConfigFile;
  /** The folder for the user's own `config`, `ignore` and `attributes`. */
  readonly userFolder: string;
  readonly #proc: Process;
  readonly #own: Folder;
  readonly #home: string;
  #settings: Setting[] | undefined;
  #byKey: Map<string, string[]> | undefined;

  constructor(proc: Process, own: Folder, common: Folder) {
    const { fs, env } = proc;
    this.#proc = proc;
    this.#own = own;
    this.#home = env.get('HOME') ?? '';
    this.userFolder = `${env.get('XDG_CONFIG_HOME') || `${this.#home}/.config`}/git`;
    const [usual, other] = [`${this.#home}/.gitconfig`, `${this.userFolder}/config`];
    this.system = new ConfigFile(fs, env.get('GIT_CONFIG_SYSTEM') ?? '/etc/gitconfig');
    this.global = new ConfigFile(
      fs,
      env.get('GIT_CONFIG_GLOBAL') ?? (fs.find(usual) || !fs.find(other) ? usual : other),
    );
    this.local = new ConfigFile(fs, common.pathOf('config'));
    this.worktree = new ConfigFile(fs, own.pathOf('config.worktree'));
    this.local.onWrite = () => {
      this.#settings = undefined;
      this.#byKey = undefined;
    };
  }

  get settings(): readonly Setting[] {
    this.#settings ??= this.#load();
    return this.#settings;
  }

  all(key: string): readonly string[] {
    if (!this.#byKey) {
      const byKey = new Map<string, string[]>();
      for (const { key: one, value = 'true' } of this.settings) addToGroup(byKey, one, value);
      this.#byKey = byKey;
    }
    return this.#byKey.get(recentNormalKey(key)) ?? NO_VALUES;
  }

  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  flag(key: string, fallback = false): boolean {
    const value = this.get(key);
    return value === undefined ? fallback : parseFlag(key, value);
  }

  number(key: string): number | undefined {
    const value = this.get(key);
    return value === undefined ? undefined : parseNumber(key, value);
  }

  /** For a setting that is a boolean or one of some words. A boolean comes as `true` or `false`. */
  choice(key: string, words: readonly string[]): string | undefined {
    const value = this.get(key);
    return value === undefined || words.includes(value) ? value : `${parseFlag(key, value)}`;
  }

  path(key: string): string | undefined {
    const value = this.get(key);
    return value && this.expandHome(value);
  }

  expandHome(path: string): string {
    return path.replace(/^~(?=\/|$)/, () => this.#home);
  }

  /** Some settings, each followed by those of the file that it includes. */
  withIncludes(settings: readonly Setting[], depth = 0): Setting[] {
    if (depth > MAX_INCLUDE_DEPTH) throw fatal(`exceeded maximum include depth (${MAX_INCLUDE_DEPTH})`);
    return settings.flatMap((setting) => {
      const { key, value, origin, scope } = setting;
      const condition = /^includeif\.(.*)\.path$/.exec(key)?.[1];
      if (!value || (condition ? !this.#holds(condition, origin) : key !== 'include.path')) return setting;
      const path = this.expandHome(value);
      if (!origin && path[0] !== '/') throw fatal('relative config includes must come from files');
      const file = new ConfigFile(this.#proc.fs, path[0] === '/' ? path : joinPath(dirName(origin), path));
      return [setting, ...this.withIncludes(file.settings(scope), depth + 1)];
    });
  }

  #holds(condition: string, origin: string): boolean {
    const [, kind, text] = /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)/.exec(condition) ?? [];
    if (!kind || !this.#own.has('HEAD')) return false;
    const matches = (pattern: string, path: string): boolean =>
      !!new IgnoreRules(`/${pattern.replace(/^\//, '').replace(/\/$/, '/**')}`, {
        ignoreCase: kind === 'gitdir/i',
      }).match(path.replace(/^\//, ''), true);
    if (kind === 'onbranch')
      return matches(text, /^ref: refs\/heads\/(.*)/.exec(this.#own.read('HEAD') ?? '')?.[1] ?? '\0');
    if (kind.startsWith('hasconfig'))
      return this.local
        .settings('')
        .some(({ key, value = '' }) => /^remote\..*\.url$/.test(key) && matches(text, value));
    const pattern = this.expandHome(text).replace(/^\.(?=\/)/, () => dirName(origin));
    return matches(pattern[0] === '/' ? pattern : `**/${pattern}`, this.#own.path);
  }

  #load(): Setting[] {
    const { fs, env } = this.#proc;
    const local = this.local.settings('local');
    const hasWorktreeFile = local.some(
      ({ key, value }) => key === 'extensions.worktreeconfig' && parseFlag(key, value),
    );
    const userFiles = env.has('GIT_CONFIG_GLOBAL')
      ? [this.global.path]
      : [`${this.userFolder}/config`, `${this.#home}/.gitconfig`];
    return this.withIncludes([
      ...(parseFlag('GIT_CONFIG_NOSYSTEM', env.get('GIT_CONFIG_NOSYSTEM') ?? '') ? [] : this.system.settings('system')),
      ...userFiles.flatMap((path) => new ConfigFile(fs, path).settings('global')),
      ...local,
      ...(hasWorktreeFile ? this.worktree.settings('worktree') : []),
      ...settingsOfEnvironment(env),
    ]);
  }
}

/** Those of `GIT_CONFIG_COUNT`, and then those that `-c` has put into `GIT_CONFIG_PARAMETERS`. */
function settingsOfEnvironment(env: Environment): Setting[] {
  const count = env.get('GIT_CONFIG_COUNT') || '0';
  if (!/^\d+$/.test(count)) throw fatal('bogus count in GIT_CONFIG_COUNT');
  const pairs: (string | undefined)[][] = [];
  for (let i = 0; i < Number(count); i++) {
    const pair = [`GIT_CONFIG_KEY_${i}`, `GIT_CONFIG_VALUE_${i}`];
    const missing = pair.find((name) => !env.has(name));
    if (missing) throw fatal(`missing config ${missing === pair[0] ? 'key' : 'value'} ${missing}`);
    pairs.push(pair.map((name) => env.get(name)));
  }
  const unquote = (text?: string): string | undefined => text?.replace(/'([^']*)'|\\(.)/g, '$1$2');
  for (const [, first, equals, value] of (env.get('GIT_CONFIG_PARAMETERS') ?? '').matchAll(
    /((?:'[^']*'|\\.)+)(=((?:'[^']*'|\\.)+)?)?/g,
  ))
    pairs.push(equals ? [unquote(first), unquote(value)] : (unquote(first) ?? '').split(/=(.*)/s));
  return pairs.map(([key = '', value]) => {
    if (!isKey(key)) throw failure(`invalid key: ${key}\nfatal: unable to parse command-line config`, 128);
    return { key: normalKey(key), value, origin: '', scope: 'command' };
  });
}

/**
 * The settings `SECTION.NAME` and `SECTION.URL.NAME` that hold for a URL, as `SECTION.NAME`. The closest match comes
 * last.
 */
export function settingsForUrl(settings: readonly Setting[], section: string, url: string): Setting[] {
  const partsOf = (text: string): string[] =>
    /^(\w+):\/\/(?:([^/:@]*)[^/@]*@)?([^/]*)(.*?)\/*$/.exec(text)?.slice(1) ?? [];
  const [scheme, user, host = '', path] = partsOf(url);
  const ranked = settings.flatMap((setting) => {
    const [, own, pattern, name] = /^([^.]*)(?:\.(.*))?\.([^.]*)$/.exec(setting.key) ?? [];
    const wanted = partsOf(pattern ?? '');
    const hostMatches = (): boolean =>
      new IgnoreRules(`/${wanted[2].replaceAll('.', '/')}`, { ignoreCase: true }).match(
        host.replaceAll('.', '/'),
        false,
      ) !== undefined;
    const matches =
      !pattern ||
      (wanted[0] === scheme &&
        (!wanted[1] || wanted[1] === user) &&
        hostMatches() &&
        `${path}/`.startsWith(`${wanted[3]}/`));
    const rank = pattern && matches ? wanted[2].length * 1e6 + wanted[3].length * 2 + (wanted[1] ? 1 : 0) : 0;
    return own === section && matches ? { setting: { ...setting, key: `${section}.${name}` }, rank } : [];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ setting }) => setting);
}
