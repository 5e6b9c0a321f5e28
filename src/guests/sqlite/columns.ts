import { characterCount } from '../../text/characters.ts';

/** A rule is four characters: its left end, its line, a crossing and its right end. */
export interface Frame {
  readonly bar?: string;
  readonly top?: string;
  readonly middle?: string;
  readonly bottom?: string;
}

export const FRAMES = {
  column: {},
  markdown: { bar: '|', middle: '|-||' },
  table: { bar: '|', top: '+-++', middle: '+-++', bottom: '+-++' },
  box: { bar: '│', top: '┌─┬┐', middle: '├─┼┤', bottom: '└─┴┘' },
} satisfies Record<string, Frame>;

interface Layout {
  readonly headers: boolean | undefined;
  readonly widths: readonly number[];
  readonly wrap: number;
}

const TAB_STOP = 8;

function linesOf(text: string, width: number): string[] {
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .flatMap((line) => {
      const spaced = line
        .split('\t')
        .reduce((done, part) => done + ' '.repeat(TAB_STOP - (characterCount(done) % TAB_STOP)) + part);
      return spaced.length <= width ? [spaced] : (spaced.match(new RegExp(`.{1,${width}}`, 'gsu')) as string[]);
    });
}

function pad(text: string, width: number, side: 'left' | 'centre' | 'right'): string {
  const room = Math.max(0, width - characterCount(text));
  const before = { left: 0, centre: room >> 1, right: room }[side];
  return ' '.repeat(before) + text + ' '.repeat(room - before);
}

export function formatTable(frame: Frame, layout: Layout, names: readonly string[], rows: readonly string[][]): string {
  const { bar, top, middle, bottom } = frame;
  const asked = names.map((_, column) => layout.widths[column] ?? 0);
  const split = (row: readonly string[]): string[][] =>
    row.map((text, column) => linesOf(text, Math.abs(asked[column]) || layout.wrap));
  const titles = split(names).map(([first]) => first);
  const body = rows.map(split);
  const widths = titles.map((title, column) =>
    body.reduce(
      (width, row) => Math.max(width, ...row[column].map(characterCount)),
      Math.max(Math.abs(asked[column]), characterCount(title)),
    ),
  );
  const line = (texts: readonly string[], centred = false): string => {
    const cells = texts.map((text, column) =>
      pad(text, widths[column], centred ? 'centre' : asked[column] < 0 ? 'right' : 'left'),
    );
    return bar ? `${bar} ${cells.join(` ${bar} `)} ${bar}\n` : `${cells.join('  ')}\n`;
  };
  const rule = ([left, stroke, crossing, right]: string = ''): string =>
    left ? `${left}${widths.map((width) => stroke.repeat(width + 2)).join(crossing)}${right}\n` : '';
  const blocks = body.map((row) =>
    Array.from({ length: Math.max(...row.map(({ length }) => length)) }, (_, index) =>
      line(row.map((lines) => lines[index] ?? '')),
    ),
  );
  const between = blocks.every(({ length }) => length === 1) ? '' : bar ? rule(top && middle) : '\n';
  const plainHead = layout.headers ? line(titles) + line(widths.map((width) => '-'.repeat(width))) : '';
  const head = bar ? rule(top) + line(titles, true) + rule(middle) : plainHead;
  return head + blocks.map((lines) => lines.join('')).join(between) + rule(bottom);
}
