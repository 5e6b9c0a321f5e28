// The builtins about what a command's name means.
import { EXECUTE } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { searchPath } from '../../kernel/programs.ts';
import { sortTexts } from '../../text/characters.ts';
import { compileGlob } from '../../text/glob/index.ts';
import { singleQuote } from '../../text/quote.ts';
import { findBuiltin } from '../exec/invoke.ts';
import { hashTable } from '../exec/programs.ts';
import { getText } from '../state/read.ts';
import { type ShellState, withEntry } from '../state/shell.ts';
import { KEYWORDS } from '../syntax/names.ts';
import { printFunction } from '../syntax/print.ts';
import { defineBuiltin, forEachOperand, printLines } from './define.ts';

interface Meaning {
  readonly kind: 'alias' | 'keyword' | 'function' | 'builtin' | 'file';
  /** As `command -v` prints it. */
  readonly short: string;
  /** What follows "name is". */
  readonly long: string;
}

function filesNamed(sh: ShellState, name: string, all: boolean): Meaning[] {
  const { fs } = sh.proc;
  const file = (path: string, long = path): Meaning => ({ kind: 'file', short: path, long });
  const runs = (path: string): boolean => fs.allows(path, EXECUTE) && !fs.isDirectory(path);
  if (name.includes('/')) return runs(name) ? [file(name)] : [];
  const searched = getText(sh, 'PATH') ?? '';
  if (all)
    return searched
      .split(':')
      .map((directory) => joinPath(directory || '.', name))
      .filter(runs)
      .map((path) => file(path));
  const known = hashTable(sh).get(name)?.path;
  const path = known ?? (name && searchPath(fs, name, searched));
  return path ? [file(path, known ? `hashed (${path})` : path)] : [];
}

function meaningsOf(sh: ShellState, name: string, all: boolean): Meaning[] {
  const meanings: Meaning[] = [];
  const alias = sh.alias(name);
  const definition = sh.functions.get(name);
  const builtin = findBuiltin(sh, name);
  if (alias !== undefined)
    meanings.push({ kind: 'alias', short: `alias ${name}=${singleQuote(alias)}`, long: `aliased to \`${alias}'` });
  if (KEYWORDS.has(name)) meanings.push({ kind: 'keyword', short: name, long: 'a shell keyword' });
  if (definition)
    meanings.push({ kind: 'function', short: name, long: `a function\n${printFunction(name, definition.body)}` });
  if (builtin)
    meanings.push({
      kind: 'builtin',
      short: name,
      long: `a ${builtin.special && sh.options.posix ? 'special ' : ''}shell builtin`,
    });
  return [...meanings, ...filesNamed(sh, name, all)];
}

/** `command -v` and `command -V`, which succeed if any name is known. */
export function describeCommands(sh: ShellState, names: readonly string[], verbose: boolean): number {
  const found = names.filter((name) => {
    const [meaning] = meaningsOf(sh, name, false);
    if (meaning) printLines(sh, [verbose ? `${name} is ${meaning.long}` : meaning.short]);
    else if (verbose) sh.report(`command: ${name}: not found`);
    return meaning;
  });
  return found.length > 0 ? 0 : 1;
}

export const type = defineBuiltin({
  name: 'type',
  usage: '[-afptP] name [name ...]',
  summary: 'Say how each name would be run.',
  flags: 'afptP',
  run(sh, names, flags) {
    const style = [...flags.keys()].findLast((letter) => 'tpP'.includes(letter));
    const isWanted = ({ kind }: Meaning): boolean =>
      flags.has('P') ? kind === 'file' : kind !== 'function' || !flags.has('f');
    return forEachOperand(sh, 'type', names, (name) => {
      const meanings = meaningsOf(sh, name, flags.has('a'))
        .filter(isWanted)
        .slice(0, flags.has('a') ? undefined : 1);
      if (meanings.length === 0) return style ? '' : `${name}: not found`;
      for (const { kind, short, long } of meanings) {
        if (!style || style === 't' || kind === 'file')
          printLines(sh, [style === 't' ? kind : style ? short : `${name} is ${long}`]);
      }
      return undefined;
    });
  },
});

export const hash = defineBuiltin({
  name: 'hash',
  usage: '[-lr] [-p pathname] [-dt] [name ...]',
  summary: 'Remember, list or forget where programs are.',
  flags: 'lrp:dt',
  run(sh, names, flags) {
    const table = hashTable(sh);
    if (flags.has('r')) sh.hashed = new Map();
    else if (names.length === 0) {
      if (flags.has('l'))
        return printLines(
          sh,
          [...table].map(([name, { path }]) => `builtin hash -p ${path} ${name}`),
        );
      const rows = [...table.values()].map(({ hits, path }) => `${String(hits).padStart(4)}\t${path}`);
      return printLines(sh, rows.length > 0 ? ['hits\tcommand', ...rows] : ['hash: hash table empty']);
    }
    return forEachOperand(sh, 'hash', names, (name) => {
      const asks = flags.has('t') || flags.has('d');
      if (!asks && !flags.has('p') && (name.includes('/') || sh.functions.has(name) || findBuiltin(sh, name)))
        return undefined;
      const path = asks ? table.get(name)?.path : (flags.get('p') ?? searchPath(sh.proc.fs, name, sh.hashedFor));
      if (path === undefined) return `${name}: not found`;
      if (flags.has('t')) printLines(sh, [names.length > 1 ? `${name}\t${path}` : path]);
      else sh.hashed = withEntry(sh.hashed, name, flags.has('d') ? undefined : { path, hits: 0 });
      return undefined;
    });
  },
});

export const enable = defineBuiltin({
  name: 'enable',
  usage: '[-anps] [name ...]',
  summary: 'Switch builtins on or, with -n, off.',
  flags: 'anps',
  run(sh, names, flags) {
    const { builtins } = sh.callbacks;
    if (names.length === 0) {
      const isListed = (name: string): boolean =>
        (flags.has('a') || sh.disabledBuiltins.has(name) === flags.has('n')) &&
        (!flags.has('s') || builtins.get(name)?.special === true);
      return printLines(
        sh,
        sortTexts([...builtins.keys()].filter(isListed)).map(
          (name) => `enable ${sh.disabledBuiltins.has(name) ? '-n ' : ''}${name}`,
        ),
      );
    }
    return forEachOperand(sh, 'enable', names, (name) => {
      if (!builtins.has(name)) return `${name}: not a shell builtin`;
      sh.disabledBuiltins = withEntry<true>(sh.disabledBuiltins, name, flags.has('n') || undefined);
      return undefined;
    });
  },
});

export const help = defineBuiltin({
  name: 'help',
  usage: '[-dms] [pattern ...]',
  summary: 'Describe builtins.',
  flags: 'dms',
  run(sh, patterns, flags) {
    const all = [...sh.callbacks.builtins.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    if (patterns.length === 0)
      return printLines(sh, [
        ...all.map(({ name, usage }) => ` ${name} ${usage}`.trimEnd()),
        '',
        'For programs, see `ls /usr/bin` and `NAME --help`.',
      ]);
    return forEachOperand(sh, 'help', patterns, (pattern) => {
      const exact = all.filter(({ name }) => name === pattern);
      const found = exact.length > 0 ? exact : all.filter(({ name }) => compileGlob(`${pattern}*`).matches(name));
      for (const { name, usage, summary } of found) {
        const synopsis = `${name}: ${name} ${usage}`.trimEnd();
        printLines(sh, [
          flags.has('d') ? `${name} - ${summary}` : flags.has('s') ? synopsis : `${synopsis}\n    ${summary}`,
        ]);
      }
      return found.length > 0 ? undefined : `no help topics match \`${pattern}'.`;
    });
  },
});
