// The builtins about the shell's own process.
import { parseMode } from '../../fs/modes.ts';
import { formatDuration } from '../exec/timing.ts';
import { withEntry } from '../state/shell.ts';
import { BuiltinError, defineBuiltin, printLines } from './define.ts';

export const umask = defineBuiltin({
  name: 'umask',
  usage: '[-p] [-S] [mode]',
  summary: 'Show or set the permissions that new files do not get.',
  flags: 'pS',
  run(sh, [mode], flags) {
    const { fs } = sh.proc;
    if (mode !== undefined && /^\d/.test(mode)) {
      if (!/^0*[0-7]{1,4}$/.test(mode)) throw new BuiltinError(`${mode}: octal number out of range`);
      fs.umask = Number.parseInt(mode, 8) & 0o777;
    } else if (mode !== undefined) {
      const change = /^[ugoa]*[-+=][rwx]*(,[ugoa]*[-+=][rwx]*)*$/.test(mode) ? parseMode(mode) : undefined;
      if (!change) throw new BuiltinError(`\`${mode}': invalid symbolic mode`);
      fs.umask = ~change(~fs.umask & 0o777, false, 0) & 0o777;
    }
    if (mode !== undefined && !flags.has('S')) return 0;
    const rights = (who: string, i: number): string =>
      `${who}=${[...'rwx'].filter((_, bit) => !(fs.umask & (0o400 >> (3 * i + bit)))).join('')}`;
    const shown = flags.has('S') ? [...'ugo'].map(rights).join(',') : fs.umask.toString(8).padStart(4, '0');
    return printLines(sh, [flags.has('p') ? `umask ${flags.has('S') ? '-S ' : ''}${shown}` : shown]);
  },
});

export const times = defineBuiltin({
  name: 'times',
  usage: '',
  summary: 'Print the processor time of the shell and of its children.',
  special: true,
  flags: '',
  run: (sh) =>
    printLines(
      sh,
      [sh.proc.cpuMs, sh.proc.childrenCpuMs].map((ms) => `${formatDuration(ms, 3, true)} 0m0.000s`),
    ),
});

const RESOURCES = new Map(
  Object.entries({
    c: ['core file size', '0'],
    d: ['data seg size', 'unlimited'],
    f: ['file size', 'unlimited'],
    l: ['max locked memory', 'unlimited'],
    m: ['max memory size', 'unlimited'],
    n: ['open files', '1024'],
    s: ['stack size', '8192'],
    t: ['cpu time', 'unlimited'],
    u: ['max user processes', '2048'],
    v: ['virtual memory', 'unlimited'],
  }),
);

export const ulimit = defineBuiltin({
  name: 'ulimit',
  usage: '[-SHacdflmnstuv] [limit]',
  summary: "Show or record resource limits. Only the sandbox's own limits are enforced.",
  flags: `SHa${[...RESOURCES.keys()].join('')}`,
  run(sh, [limit], flags) {
    const chosen = [...RESOURCES].filter(([letter]) => flags.has('a') || flags.has(letter));
    const resources = chosen.length > 0 ? chosen : [...RESOURCES].filter(([letter]) => letter === 'f');
    const keyOf = (letter: string, kind: string): string => `ulimit -${kind}${letter}`;
    if (limit === undefined) {
      const rows = resources.map(([letter, [title, initial]]) => {
        const value = sh.settings.get(keyOf(letter, flags.has('H') ? 'H' : 'S')) ?? initial;
        return resources.length > 1 ? `${title.padEnd(35)}(-${letter}) ${value}` : value;
      });
      return printLines(sh, rows);
    }
    if (!/^(\d+|unlimited)$/.test(limit)) throw new BuiltinError(`${limit}: invalid number`);
    const kinds = ['S', 'H'].filter((kind) => flags.has(kind) || flags.has('S') === flags.has('H'));
    for (const kind of kinds) sh.settings = withEntry(sh.settings, keyOf(resources[0][0], kind), limit);
    return 0;
  },
});

export const history = defineBuiltin({
  name: 'history',
  usage: '[-c] [-s arg ...] [n]',
  summary: 'List, clear or add to the lines typed at the terminal.',
  flags: 'cs',
  run(sh, operands, flags) {
    if (flags.has('c')) sh.history = [];
    if (flags.has('s')) sh.history = [...sh.history, operands.join(' ')];
    if (flags.size > 0) return 0;
    if (!/^\d*$/.test(operands[0] ?? '')) throw new BuiltinError(`${operands[0]}: numeric argument required`);
    const rows = sh.history.map((line, i) => `${String(i + 1).padStart(5)}  ${line}`);
    return printLines(sh, rows.slice(Math.max(rows.length - Number(operands[0] ?? Infinity), 0)));
  },
});

const unavailable = (name: string, reason: string) =>
  defineBuiltin({
    name,
    usage: '',
    summary: `Fails: ${reason}.`,
    run() {
      throw new BuiltinError(reason);
    },
  });

export const logout = unavailable('logout', "not login shell: use `exit'");
export const suspend = unavailable('suspend', 'cannot suspend: no job control');
export const bind = unavailable('bind', 'key bindings cannot be changed');
export const fc = unavailable('fc', 'there is no editor for the history');
export const compopt = unavailable('compopt', 'not currently executing completion function');
