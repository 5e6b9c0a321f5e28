import { baseName } from '../../fs/paths.ts';
import { byteToText } from '../../text/codec.ts';
import { strftime } from '../../text/dates/index.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { abbreviateHome } from './tildes.ts';

const FIXED: Record<string, string> = {
  a: '\x07',
  e: '\x1b',
  n: '\n',
  r: '\r',
  u: 'user',
  h: 'localhost',
  H: 'localhost',
  v: '5.2',
  V: '5.2.15',
  l: 'tty',
  $: '$',
  '[': '',
  ']': '',
};
const CLOCKS: Record<string, string> = { d: '%a %b %d', t: '%H:%M:%S', T: '%I:%M:%S', '@': '%I:%M %p', A: '%H:%M' };

/** Resolves the backslash escapes of PS1 and PS4. The result is then expanded as a here-document is. */
export function decodePrompt(sh: ShellState, prompt: string): string {
  return prompt.replace(/\\([0-7]{3}|D\{[^}]*\}|.)/gs, (all, code: string) => {
    if (/^[0-7]{3}/.test(code)) return byteToText(Number.parseInt(code, 8) & 0xff);
    if (code === '\\') return code;
    return describe(sh, code)?.replace(/[$`\\]/g, '\\$&') ?? all;
  });
}

function describe(sh: ShellState, code: string): string | undefined {
  const clock = code.startsWith('D{') ? code.slice(2, -1) || '%X' : CLOCKS[code];
  if (clock) return strftime(clock, Date.now(), getText(sh, 'TZ'));
  const directory = abbreviateHome(sh, getText(sh, 'PWD') ?? sh.directory);
  if (code === 'w' || code === 'W') return code === 'w' ? directory : baseName(directory);
  if (code === 's') return baseName(sh.scriptName);
  if (code === 'j') return String(sh.jobs.list.length);
  return code === '!' || code === '#' ? String(sh.history.length + 1) : FIXED[code];
}
