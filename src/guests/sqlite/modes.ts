import { characterCount } from '../../text/characters.ts';
import { encode } from '../../text/codec.ts';
import { FRAMES, type Frame, formatTable } from './columns.ts';
import type { Cell } from './database.ts';
import { quoteText } from './library.ts';

export const MODES = [
  'ascii',
  'box',
  'column',
  'csv',
  'html',
  'insert',
  'json',
  'line',
  'list',
  'markdown',
  'qbox',
  'quote',
  'table',
  'tabs',
] as const;

export type Mode = (typeof MODES)[number];

export interface Style {
  mode: Mode;
  /** Nothing until the user says. */
  headers: boolean | undefined;
  columnSeparator: string;
  rowSeparator: string;
  nullText: string;
  /** For `insert`, as SQL. */
  table: string;
  /** Negative to align right. */
  widths: readonly number[];
  /** The width at which a table's cells go on in the next line. */
  wrap: number;
}

/** Turns a statement's rows into text, as they come where the mode allows. */
export interface Printer {
  row(cells: readonly Cell[], index: number): string;
  /** Only called after at least one row. */
  end?(): string;
}

const SEPARATORS: Partial<Record<Mode, readonly [column: string, row: string]>> = {
  ascii: ['\x1f', '\x1e'],
  csv: [',', '\r\n'],
  list: ['|', '\n'],
  quote: [',', '\n'],
  tabs: ['\t', '\n'],
};

export function setMode(style: Style, mode: Mode): void {
  style.mode = mode;
  [style.columnSeparator, style.rowSeparator] = SEPARATORS[mode] ?? [style.columnSeparator, '\n'];
}

/** A real with as many digits as it takes to read it back. */
function exactReal({ text, real = 0 }: Cell): string {
  if (!Number.isFinite(real)) return real > 0 ? '9.0e+999' : '-9.0e+999';
  return Number(text) === real ? text : String(real).replace(/^-?\d+$/, '$&.0');
}

function literal(cell: Cell): string {
  if (cell.type === 'blob')
    return `X'${[...encode(cell.text)].map((byte) => byte.toString(16).padStart(2, '0')).join('')}'`;
  if (cell.type === 'real') return exactReal(cell);
  return cell.type === 'null' ? 'NULL' : cell.type === 'text' ? quoteText(cell.text) : cell.text;
}

/** Line ends are spelled out, so that a tool which converts them does not change the data. */
export function oneLineLiteral(cell: Cell): string {
  let sql = literal(cell);
  for (const [character, letter] of cell.type === 'text' ? ['\rr', '\nn'] : []) {
    if (!cell.text.includes(character)) continue;
    let mark = `\\${letter}`;
    for (let count = 0; cell.text.includes(mark); count++) mark = `(\\${letter}${count})`;
    sql = `replace(${sql.replaceAll(character, mark)},'${mark}',char(${character.charCodeAt(0)}))`;
  }
  return sql;
}

const jsonValue = (cell: Cell): string =>
  cell.type === 'text' || cell.type === 'blob' ? JSON.stringify(cell.text) : literal(cell).replace('NULL', 'null');

const ENTITIES: Readonly<Record<string, string>> = {
  '<': '&lt;',
  '>': '&gt;',
  '&': '&amp;',
  '"': '&quot;',
  "'": '&#39;',
};

const htmlRow = (tag: string, texts: readonly string[]): string =>
  `<TR>${texts.map((text) => `<${tag}>${text.replace(/[<>&"']/g, (special) => ENTITIES[special])}</${tag}>\n`).join('')}</TR>\n`;

export function createPrinter(style: Style, names: readonly string[], identifier: (name: string) => string): Printer {
  const { mode, headers, columnSeparator, rowSeparator, nullText } = style;
  const shown = ({ type, text }: Cell): string => (type === 'null' ? nullText : text.split('\0', 1)[0]);
  const withHeader = (line: (cells: readonly Cell[], isHeader: boolean) => string): Printer => ({
    row: (cells, index) =>
      (headers && index === 0
        ? line(
            names.map((text) => ({ type: 'text', text })),
            true,
          )
        : '') + line(cells, false),
  });
  const separated = (format: (cell: Cell) => string): Printer =>
    withHeader((cells) => cells.map(format).join(columnSeparator) + rowSeparator);
  const framed = (frame: Frame, format = shown): Printer => {
    const rows: string[][] = [];
    return {
      row(cells) {
        rows.push(cells.map(format));
        return '';
      },
      end: () => formatTable(frame, style, names, rows),
    };
  };

  switch (mode) {
    case 'ascii':
    case 'list':
    case 'tabs':
      return separated(shown);
    case 'quote':
      return separated(literal);
    case 'csv':
      return separated((cell) => {
        const text = shown(cell);
        const isBare = cell.type === 'null' || (/^[!#-&(-~]+$/.test(text) && !text.includes(columnSeparator));
        return isBare ? text : `"${text.replaceAll('"', '""')}"`;
      });
    case 'html':
      return withHeader((cells, isHeader) => htmlRow(isHeader ? 'TH' : 'TD', cells.map(shown)));
    case 'insert': {
      const columns = headers ? `(${names.map(identifier).join(',')})` : '';
      return {
        row: (cells) => `INSERT INTO ${style.table}${columns} VALUES(${cells.map(oneLineLiteral).join(',')});\n`,
      };
    }
    case 'json':
      return {
        row: (cells, index) =>
          `${index === 0 ? '[' : ',\n'}{${cells.map((cell, column) => `${JSON.stringify(names[column])}:${jsonValue(cell)}`).join(',')}}`,
        end: () => ']\n',
      };
    case 'line': {
      const width = Math.max(5, ...names.map(characterCount));
      return {
        row: (cells, index) =>
          (index > 0 ? rowSeparator : '') +
          cells.map((cell, column) => `${names[column].padStart(width)} = ${shown(cell)}${rowSeparator}`).join(''),
      };
    }
    case 'qbox':
      return framed(FRAMES.box, literal);
    default:
      return framed(FRAMES[mode]);
  }
}

/** Draws the rows of EXPLAIN QUERY PLAN as a tree. */
export function createPlanPrinter(): Printer {
  const steps: (readonly Cell[])[] = [];
  const below = (parent: string, indent: string): string =>
    steps
      .filter((step) => step[1].text === parent)
      .map(([id, , , detail], index, { length }) => {
        const [branch, stem] = index === length - 1 ? ['`--', '   '] : ['|--', '|  '];
        return `${indent}${branch}${detail.text}\n${below(id.text, indent + stem)}`;
      })
      .join('');
  return {
    row(cells) {
      steps.push(cells);
      return '';
    },
    end: () => `QUERY PLAN\n${below('0', '')}`,
  };
}
