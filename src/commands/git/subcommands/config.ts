import { loadPattern } from '../../../kernel/command/pattern.ts';
import { UsageError } from '../../../kernel/index.ts';
import { fatal, GitError } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { ConfigFile, normalKey, parseFlag, type Setting } from '../store/config.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

function convert(repo: Repository, { key, value }: Pick<Setting, 'key' | 'value'>, type: string | undefined): string {
  if (type === 'bool') return `${parseFlag(key, value)}`;
  if (type !== 'int') return type === 'path' ? repo.config.expandHome(value ?? '') : (value ?? '');
  const [, digits, unit] = /^(-?\d+)([kmg]?)$/i.exec(value ?? '') ?? [];
  if (!digits) throw fatal(`bad numeric config value '${value}' for '${key}': invalid unit`);
  return `${Number(digits) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase())}`;
}

export const config = defineSubcommand({
  name: 'config',
  summary: 'Read and write settings.',
  usage: '[NAME [VALUE]]',
  needs: 'nothing',
  stopAtOperand: true,
  operands: [0, 3],
  options: {
    global: { help: "use the user's file" },
    system: { help: "use the system's file" },
    local: { help: "use the repository's file" },
    file: { short: 'f', value: 'FILE', help: 'use FILE' },
    list: { short: 'l', help: 'list all settings' },
    get: { help: 'print the last value' },
    getAll: { help: 'print every value' },
    getRegexp: { help: 'print the settings whose names match' },
    add: { help: 'add a value beside the others' },
    replaceAll: { help: 'replace every value' },
    unset: { help: 'remove a setting' },
    unsetAll: { help: 'remove every value' },
    removeSection: { help: 'remove a section' },
    renameSection: { help: 'rename a section' },
    type: { value: 'TYPE', choices: ['bool', 'int', 'path'], help: 'read values as TYPE' },
    bool: { help: 'the same as --type=bool' },
    int: { help: 'the same as --type=int' },
    default: { value: 'VALUE', help: 'print VALUE where there is none' },
    nameOnly: { help: 'list names alone' },
    showOrigin: { help: 'name the file of each setting' },
    showScope: { help: 'name the scope of each setting' },
  },
  *run(repo, options, [key, ...rest]) {
    const scope = (['global', 'system', 'local'] as const).find((name) => options[name]);
    const file = options.file ? new ConfigFile(repo.fs, options.file) : repo.config[scope ?? 'local'];
    const type = options.bool ? 'bool' : options.int ? 'int' : options.type;
    const settings = scope || options.file ? file.settings(scope ?? 'command') : repo.config.settings;
    const source = ({ scope, origin }: Setting): string =>
      (options.showScope ? `${scope}\t` : '') +
      (options.showOrigin
        ? `${origin ? `file:${origin.replace(repo.absolute('.git/'), '.git/')}` : 'command line:'}\t`
        : '');
    const pair = (one: Setting, glue: string): string =>
      source(one) + one.key + (options.nameOnly || one.value === undefined ? '' : glue + convert(repo, one, type));
    if (options.list) {
      if (scope || options.file) repo.fs.stat(file.path);
      return repo.print(lines(settings, (one) => pair(one, '=')));
    }
    if (key === undefined) throw new UsageError('wrong number of arguments');
    const unsets = options.unset || options.unsetAll;
    const moves = options.removeSection || options.renameSection;
    const reads = options.get || options.getAll || options.getRegexp || (rest.length === 0 && !unsets && !moves);
    const [value, filter = ''] = reads || unsets ? [undefined, rest[0]] : rest;
    const values = yield* loadPattern(repo.proc, filter.replace(/^!/, ''), { dialect: 'extended' });
    const accepts = (text = ''): boolean => values.test(text) !== filter.startsWith('!');
    const names = options.getRegexp && (yield* loadPattern(repo.proc, normalKey(key), { dialect: 'extended' }));
    const isWanted = (one: Setting): boolean =>
      (names ? names.test(one.key) : one.key === normalKey(key)) && accepts(one.value);
    if (reads) {
      const found = settings.filter(isWanted).slice(options.getAll || names ? 0 : -1);
      if (found.length === 0 && options.default !== undefined) return repo.print(`${options.default}\n`);
      repo.print(lines(found, (one) => (names ? pair(one, ' ') : source(one) + convert(repo, one, type))));
      return found.length > 0 ? 0 : 1;
    }
    if (file === repo.config.local && !repo.exists) throw fatal('not in a git directory');
    if (moves) {
      if (options.renameSection !== (value !== undefined)) throw new UsageError('wrong number of arguments');
      if (!file.moveSection(key, value)) throw fatal(`no such section: ${key}`);
      return 0;
    }
    const count = options.add ? 0 : file.settings('').filter(isWanted).length;
    if (count > 1 && !options.replaceAll && !options.unsetAll)
      throw new GitError(`warning: ${key} has multiple values`, 5);
    if (unsets && count === 0) return 5;
    file.set(
      key,
      value && type !== 'path' ? convert(repo, { key, value }, type) : value,
      (old) => !options.add && accepts(old),
    );
  },
});
