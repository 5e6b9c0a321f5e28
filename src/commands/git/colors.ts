// Colours, as git's settings and formats spell them.
import { hexToBytes } from '@noble/hashes/utils.js';
import { failure } from './errors.ts';

export const COLORS = { bold: '1', red: '31', green: '32', yellow: '33', blue: '34', magenta: '35', cyan: '36' };
export const RESET = '\x1b[m';

/** Wraps text in an SGR code, or leaves it alone. The setting `color.TOPIC.SLOT` replaces the code. */
export type Paint = (code: string, text: string, slot?: string) => string;

export const PLAIN: Paint = (_, text) => text;
export const COLORED: Paint = (code, text) => (code ? `\x1b[${code}m${text}${RESET}` : text);

const NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white', '', 'default'];
const ATTRIBUTES = ['', 'bold', 'dim', 'italic', 'ul', 'blink', '', 'reverse', '', 'strike'];

/** `base` is 30 for the text and 40 for its background. Gives nothing for a word that is no colour. */
function colorOf(word: string, base: number): string | undefined {
  const named = NAMES.indexOf(word.replace(/^bright/, ''));
  const number = /^\d+$/.test(word) ? Number(word) : undefined;
  if (word === 'normal' || word === '-1') return '';
  if (named >= 0) return `${base + named + (word.startsWith('bright') ? 60 : 0)}`;
  if (/^#[\da-f]{6}$/.test(word)) return `${base + 8};2;${hexToBytes(word.slice(1)).join(';')}`;
  if (number === undefined || number > 255) return undefined;
  if (number < 8) return `${base + number}`;
  return number < 16 ? `${base + 52 + number}` : `${base + 8};5;${number}`;
}

/** The SGR code for words such as `bold red`. A reset alone gives `0`. */
export function parseColor(text: string): string {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const attributes = new Set<number>();
  const colors: string[] = [];
  for (const word of words.filter((one) => one !== 'reset')) {
    const color = colors.length < 2 ? colorOf(word, 30 + 10 * colors.length) : undefined;
    const attribute = ATTRIBUTES.indexOf(word.replace(/^no-?/, ''));
    if (color !== undefined) colors.push(color);
    else if (attribute > 0) attributes.add(word.startsWith('no') ? 20 + Math.max(2, attribute) : attribute);
    else throw failure(`invalid color value: ${text}`, 128);
  }
  const code = [...[...attributes].sort((a, b) => a - b), ...colors].filter(Boolean).join(';');
  if (!words.includes('reset')) return code;
  return code ? `;${code}` : '0';
}

export const escapeFor = (code: string): string => (code === '0' ? RESET : code && `\x1b[${code}m`);
