import { resolvePath } from '../../../fs/paths.ts';
import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { decode } from '../../../text/codec.ts';
import { escapeFor, parseColor } from '../colors.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { parseExpiry } from '../history/dates.ts';
import { requireEditor, runEditor } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { settingsForUrl } from '../store/config.ts';
import type { Setting } from '../store/config-file.ts';
import { ConfigFile, checkKey, isKey, normalKey, parseFlag, parseNumber } from '../store/config-file.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

const TYPES = ['bool', 'int', 'bool-or-int', 'bool-or-str', 'path', 'expiry-date', 'color'] as const;

const OPTIONS = {
  global: { help: "use the user's file" },
  system: { help: "use the system's file" },
  local: { help: "use the repository's file" },
  worktree: { help: "use the work tree's file" },
  file: { short: 'f', value: 'FILE', help: 'use FILE' },
  blob: { value: 'OBJECT', help: 'read a file from the store' },
  includes: { help: 'follow includes, also in a file that is named' },
  list: { short: 'l', help: 'list all settings' },
  get: { help: 'print the last value' },
  getAll: { help: 'print every value' },
  getRegexp: { help: 'print the settings whose names match' },
  getUrlmatch: { help: 'print the value that holds for a URL' },
  getColor: { help: "print a colour's escape sequence" },
  add: { help: 'add a value beside the others' },
  replaceAll: { help: 'replace every value' },
  unset: { help: 'remove a setting' },
  unsetAll: { help: 'remove every value' },
  removeSection: { help: 'remove a section' },
  renameSection: { help: 'rename a section' },
  edit: { short: 'e', help: 'run the editor on the file' },
  fixedValue: { help: 'match values as plain strings' },
  type: { short: 't', value: 'TYPE', choices: TYPES, help: 'read values as TYPE; also --bool and so on' },
  default: { value: 'VALUE', help: 'print VALUE where there is none' },
  nameOnly: { help: 'list names alone' },
  showOrigin: { help: 'name the file of each setting' },
  showScope: { help: 'name the scope of each setting' },
  nul: { short: 'z', long: 'null', help: 'end values with NUL' },
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The least and the most operands of each action. */
const ACTIONS = {
  list: [0, 0],
  edit: [0, 0],
  get: [1, 2],
  getAll: [1, 2],
  getRegexp: [1, 2],
  getUrlmatch: [2, 2],
  getColor: [1, 2],
  set: [2, 3],
  add: [2, 2],
  replaceAll: [2, 3],
  unset: [1, 2],
  unsetAll: [1, 2],
  removeSection: [1, 1],
  renameSection: [2, 2],
};

type Action = keyof typeof ACTIONS;

function convert(repo: Repository, { key, value }: Pick<Setting, 'key' | 'value'>, type: Options['type']): string {
  const isFlag = value === undefined || /^(true|false|yes|no|on|off|)$/i.test(value);
  if (type === 'bool' || (type?.startsWith('bool-') && isFlag)) return `${parseFlag(key, value)}`;
  if (type?.endsWith('int')) return `${parseNumber(key, value)}`;
  if (type && value === undefined) throw failure(`missing value for '${key}'`, 128);
  if (type === 'color') return escapeFor(parseColor(value ?? ''));
  if (type === 'expiry-date') return `${parseExpiry(value ?? '', repo.proc.env.get('TZ'))}`;
  return type === 'path' ? repo.config.expandHome(value ?? '') : (value ?? '');
}

/** The one file that the options name, if they do, and its scope. */
function* chosenFile(repo: Repository, options: Options): Task<{ file: ConfigFile; scope: string } | undefined> {
  const { fs, config, proc } = repo;
  const path = options.file ?? proc.env.get('GIT_CONFIG');
  const scopes = (['global', 'system', 'local', 'worktree'] as const).filter((name) => options[name]);
  if ([...scopes, path, options.blob].filter(Boolean).length > 1)
    throw new UsageError('only one config file at a time');
  if ((options.local || options.worktree || options.blob) && !repo.exists)
    throw fatal('this option can only be used inside a git repository');
  if (options.blob) {
    const oid = yield* requireObject(repo, options.blob, 'blob');
    return {
      file: new ConfigFile(fs, `blob:${options.blob}`, decode(yield* repo.objects.body(oid, 'blob'))),
      scope: 'command',
    };
  }
  if (path === '-')
    return { file: new ConfigFile(fs, 'standard input:', yield* proc.stdin.readAllText()), scope: 'command' };
  if (path) return { file: new ConfigFile(fs, path), scope: 'command' };
  const scope = options.worktree && !config.flag('extensions.worktreeConfig') ? 'local' : scopes[0];
  return scope && { file: config[scope], scope };
}

function formatSetting(repo: Repository, setting: Setting, options: Options, glue: string | undefined): string {
  const { key, value, scope, origin } = setting;
  const [tab, end] = options.nul ? ['\0', '\0'] : ['\t', '\n'];
  const path = origin.replace(repo.absolute('.git/'), '.git/');
  let source = origin || 'command line:';
  if (origin && !/^(blob|standard input):/.test(origin)) source = `file:${options.nul ? path : repo.quote(path)}`;
  const lead = (options.showScope ? scope + tab : '') + (options.showOrigin ? source + tab : '');
  if (glue === undefined) return lead + convert(repo, setting, options.type) + end;
  const showsValue = !options.nameOnly && (value !== undefined || options.type);
  return lead + key + (showsValue ? (options.nul ? '\n' : glue) + convert(repo, setting, options.type) : '') + end;
}

function* valueTest(
  repo: Repository,
  filter: string | undefined,
  { fixedValue }: Options,
): Task<(value?: string) => boolean> {
  if (filter === undefined) return () => true;
  if (fixedValue) return (value) => value === filter;
  const pattern = yield* loadPattern(repo.proc, filter.replace(/^!/, ''), { dialect: 'extended' });
  return (value = '') => pattern.test(value) !== filter.startsWith('!');
}

function* read(
  repo: Repository,
  action: Action,
  settings: readonly Setting[],
  [key, second]: string[],
  options: Options,
): Task<number> {
  if (action === 'getUrlmatch') {
    const [section, name] = key.toLowerCase().split('.');
    const found = [...new Map(settingsForUrl(settings, section, second).map((one) => [one.key, one])).values()]
      .filter((one) => !name || one.key === `${section}.${name}`)
      .sort((a, b) => compareText(a.key, b.key));
    repo.print(lines(found, (one) => formatSetting(repo, one, options, name ? undefined : ' '), ''));
    return found.length > 0 ? 0 : 1;
  }
  if (action === 'getColor') {
    repo.print(escapeFor(parseColor(settings.findLast((one) => one.key === normalKey(key))?.value ?? second ?? '')));
    return 0;
  }
  const names = action === 'getRegexp' && (yield* loadPattern(repo.proc, normalKey(key), { dialect: 'extended' }));
  if (!names && !isKey(key))
    throw failure(`${key.includes('.') ? 'invalid key' : 'key does not contain a section'}: ${key}`);
  const accepts = yield* valueTest(repo, second, options);
  const found = settings.filter(
    (one) => (names ? names.test(one.key) : one.key === normalKey(key)) && accepts(one.value),
  );
  if (found.length === 0 && options.default !== undefined)
    found.push({ key, value: options.default, origin: '', scope: 'command' });
  repo.print(
    lines(
      found.slice(action === 'get' ? -1 : 0),
      (one) => formatSetting(repo, one, options, names ? ' ' : undefined),
      '',
    ),
  );
  return found.length > 0 ? 0 : 1;
}

function* write(
  repo: Repository,
  action: Action,
  file: ConfigFile,
  [key, ...rest]: string[],
  options: Options,
): Task<number> {
  if (action.endsWith('Section')) {
    if (rest.length > 0 && !/^[a-z\d-]+(\..*)?$/i.test(rest[0])) throw failure(`invalid section name: ${rest[0]}`, 255);
    if (!file.moveSection(key, rest[0])) throw fatal(`no such section: ${key}`);
    return 0;
  }
  checkKey(key);
  const [value, filter] = action.startsWith('unset') ? [undefined, rest[0]] : rest;
  const accepts = action === 'add' ? () => false : yield* valueTest(repo, filter, options);
  const count = file.settings('').filter((one) => one.key === normalKey(key) && accepts(one.value)).length;
  if (count > 1 && !action.endsWith('All')) {
    const advice =
      action === 'set' && !filter
        ? `\nerror: cannot overwrite multiple values with a single value\n       Use a regexp, --add or --replace-all to change ${key}.`
        : '';
    throw new GitError(`warning: ${key} has multiple values${advice}`, 5);
  }
  if (value === undefined && count === 0) return 5;
  const converted =
    value === undefined || options.type === 'expiry-date' ? value : convert(repo, { key, value }, options.type);
  file.set(key, options.type === 'path' || options.type === 'color' ? value : converted, accepts);
  return 0;
}

export const config = defineSubcommand({
  name: 'config',
  summary: 'Read and write settings.',
  usage: '[NAME [VALUE]]',
  needs: 'nothing',
  stopAtOperand: true,
  options: OPTIONS,
  rewrite: (args) => args.map((arg) => (TYPES.some((type) => arg === `--${type}`) ? `--type=${arg.slice(2)}` : arg)),
  *run(repo, options, operands, { isOff }) {
    const named = (Object.keys(ACTIONS) as Action[]).filter((name) => name !== 'set' && options[name]);
    const [action = operands.length > 1 ? 'set' : 'get'] = named;
    if (named.length > 1) throw new UsageError('only one action at a time');
    if (operands.length < ACTIONS[action][0] || operands.length > ACTIONS[action][1])
      throw new UsageError('wrong number of arguments');
    if (options.default !== undefined && action !== 'get')
      throw new UsageError('--default is only applicable to --get');
    const chosen = yield* chosenFile(repo, options);
    const own = chosen?.file.settings(chosen.scope);
    const settings = own && options.includes ? repo.config.withIncludes(own) : (own ?? repo.config.settings);
    if (isOff('includes') && !own) throw new UsageError('--no-includes needs a file');
    if (action.startsWith('get')) return yield* read(repo, action, settings, operands, options);
    const isFile = !options.blob && options.file !== '-';
    if (action === 'list') {
      if (chosen && isFile && !repo.fs.find(chosen.file.path))
        throw fatal(`unable to read config file '${chosen.file.path}': No such file or directory`);
      return repo.print(lines(settings, (one) => formatSetting(repo, one, { ...options, type: undefined }, '='), ''));
    }
    if (!isFile) throw fatal(`writing ${options.blob ? 'config blobs' : 'to stdin'} is not supported`);
    if (!chosen && !repo.exists) throw fatal('not in a git directory');
    const file = chosen?.file ?? repo.config.local;
    if (action === 'edit') return yield* runEditor(repo, resolvePath(repo.fs.getcwd(), file.path), requireEditor(repo));
    return yield* write(repo, action, file, operands, options);
  },
});
