// The layout of a `--format` template: colours, columns and wrapping. The caller knows what the placeholders mean.

import { displayWidth } from '../../../text/width.ts';
import type { Paint } from '../colors.ts';
import { escapeFor, PLAIN, parseColor, RESET } from '../colors.ts';
import { visibleWidth, wrapText } from '../wording.ts';

const PLACEHOLDER =
  /%%|%([-+ ]?)(x[\da-fA-F]{2}|C\([^)]*\)|C(?:red|green|blue|reset)|(?:><|>>|[<>])\|?\(-?\d+(?:,[lm]?trunc)?\)|w\([\d,]*\)|\((?:trailers|describe)[^)]*\)|[ac][nNeElLdDrtiIsh]|g[dDsnNeE]|G[?GSKFPT]|[HhTtPpsSfbBdDemnN])/g;

const MAX_WIDTH = 16_384;

/** As much of the start of a text as fits in a width. */
function startOf(chars: readonly string[], width: number): string[] {
  let left = width;
  return chars.filter((char) => {
    left -= displayWidth(char);
    return left >= 0;
  });
}

function fitColumn(text: string, width: number, side: string, cut: string | undefined): string {
  const padding = Math.max(0, width - visibleWidth(text));
  const before = { '<': 0, '><': padding >> 1 }[side] ?? padding;
  if (!cut || visibleWidth(text) <= width) return ' '.repeat(before) + text + ' '.repeat(padding - before);
  const head = { trunc: width - 2, mtrunc: (width >> 1) - 1 }[cut ?? ''] ?? 0;
  return `${startOf([...text], head).join('')}..${startOf([...text].reverse(), width - 2 - head)
    .reverse()
    .join('')}`;
}

/**
 * Returns a placeholder's text, or nothing for an unknown one, which is printed as written. `paint` colours only after
 * `%C(auto)`.
 */
export type Placeholders = (code: string, paint: Paint) => string | undefined;

export interface TemplateSettings {
  readonly paint: Paint;
  readonly width: number;
  /** The columns that a graph takes. */
  readonly indent: number;
}

export function expandTemplate(template: string, textOf: Placeholders, page: TemplateSettings): string {
  let [text, done, isAuto] = ['', 0, false];
  let column: { side: string; isAbsolute: boolean; width: number; cut?: string; colors: string } | undefined;
  let wrap = { start: 0, sizes: [] as number[] };

  function endWrap(): void {
    const [width = 0, first = 0, rest = 0] = wrap.sizes;
    if (width + first + rest > 0)
      text = text.slice(0, wrap.start) + wrapText(text.slice(wrap.start), width, first, rest);
  }

  function colorOf(code: string): string {
    const [, when, words] = /^C\(?(?:(auto|always),)?(.*?)\)?$/.exec(code) ?? [];
    isAuto = words === 'auto';
    if (page.paint === PLAIN && when !== 'always') return '';
    return isAuto ? text && RESET : escapeFor(parseColor(words));
  }

  function inColumn(value: string): string {
    if (!column) return value;
    const { side, isAbsolute, cut, colors } = column;
    const end = column.width < 0 ? page.width + column.width : column.width;
    let width = isAbsolute ? end - page.indent - visibleWidth(text.slice(text.lastIndexOf('\n') + 1)) : end;
    for (; side === '>>' && visibleWidth(value) > width && text.endsWith(' '); width++) text = text.slice(0, -1);
    column = undefined;
    const fitted = fitColumn(value, width, side, cut);
    return fitted.replace(/^ */, (blanks) => (side === '<' ? colors + blanks : blanks + colors));
  }

  for (const { 0: whole, 1: sign, 2: code, index } of template.matchAll(PLACEHOLDER)) {
    text += template.slice(done, index);
    done = index + whole.length;
    const [, side, bar, digits, cut] = /^([<>]+)(\|?)\((-?\d+),?(\w+)?/.exec(code ?? '') ?? [];
    const sizes = code?.[0] === 'w' ? code.slice(2, -1).split(',').map(Number) : undefined;
    if (!code) text += '%';
    else if (side && Math.abs(Number(digits)) <= MAX_WIDTH && (bar || Number(digits) > 0))
      column = { side, isAbsolute: !!bar, width: Number(digits), cut, colors: '' };
    else if (sizes?.every((size) => size <= MAX_WIDTH)) {
      endWrap();
      wrap = { start: text.length, sizes };
    } else if (code[0] === 'C' && column) column.colors += colorOf(code);
    else {
      let value: string | undefined = whole;
      if (code[0] === 'C') value = colorOf(code);
      else if (!side && !sizes) value = textOf(code, isAuto ? page.paint : PLAIN) ?? whole;
      if (sign === '-' && !value) text = text.replace(/\n+$/, '');
      const fitted = inColumn(value);
      text += ((value && { '+': '\n', ' ': ' ' }[sign]) || '') + fitted;
    }
  }
  text += template.slice(done);
  endWrap();
  return text;
}
