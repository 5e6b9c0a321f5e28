// Lays out a statement's rows in each output mode.
import type { ByteBuffer } from '../../text/byte-buffer.ts';
import { characterCount } from '../../text/characters.ts';
import { encode } from '../../text/codec.ts';
import { FRAMES, TablePrinter } from './columns.ts';
import type { OutputStyle } from './modes.ts';
import type { ResultRow, SqlStatement, SqlValue } from './statement.ts';
import {
  csvFormat,
  htmlFormat,
  jsonFormat,
  literalFormat,
  oneLineLiteralFormat,
  plainFormat,
  type ValueFormat,
} from './value-formats.ts';

/** Appends one statement's rows to the output, as they come where the mode allows. It is made at the first row. */
export interface RowPrinter {
  row(row: ResultRow): void;
  /** Called after the last row, even if the statement then failed. */
  end?(): void;
}

/** The text around a row's values. */
interface RowShape {
  /** What goes before the value in each column. */
  readonly before: readonly string[];
  readonly after: string;
  readonly betweenRows?: string;
}

function shapedPrinter(out: ByteBuffer, shape: RowShape, format: ValueFormat): RowPrinter {
  const before = shape.before.map(encode);
  const after = encode(shape.after);
  const betweenRows = encode(shape.betweenRows ?? '');
  let isFirst = true;
  return {
    row(row) {
      if (!isFirst) out.append(betweenRows);
      isFirst = false;
      for (let column = 0; column < before.length; column++) {
        out.append(before[column]);
        format(out, row, column);
      }
      out.append(after);
    },
  };
}

const listShape = (count: number, start: string, separator: string, after: string): RowShape => ({
  before: Array.from({ length: count }, (_, column) => (column === 0 ? start : separator)),
  after,
});

/** `target` is the table as SQL, with or without a list of columns. */
export const insertPrinter = (out: ByteBuffer, target: string, columnCount: number): RowPrinter =>
  shapedPrinter(out, listShape(columnCount, `INSERT INTO ${target} VALUES(`, ',', ');\n'), oneLineLiteralFormat);

function separatedPrinter(
  out: ByteBuffer,
  style: OutputStyle,
  statement: SqlStatement,
  format: ValueFormat,
): RowPrinter {
  const shape = listShape(statement.columnCount, '', style.columnSeparator, style.rowSeparator);
  const printer = shapedPrinter(out, shape, format);
  if (style.headers) printer.row(statement.header);
  return printer;
}

function htmlPrinter(out: ByteBuffer, style: OutputStyle, statement: SqlStatement): RowPrinter {
  function printerFor(tag: string): RowPrinter {
    const shape = listShape(statement.columnCount, `<TR><${tag}>`, `</${tag}>\n<${tag}>`, `</${tag}>\n</TR>\n`);
    return shapedPrinter(out, shape, htmlFormat(style.nullText));
  }
  if (style.headers) printerFor('TH').row(statement.header);
  return printerFor('TD');
}

function jsonPrinter(out: ByteBuffer, names: readonly string[]): RowPrinter {
  const before = names.map((name, column) => `${column === 0 ? '{' : ','}${JSON.stringify(name)}:`);
  out.append(encode('['));
  return {
    ...shapedPrinter(out, { before, after: '}', betweenRows: ',\n' }, jsonFormat),
    end: () => out.append(encode(']\n')),
  };
}

function linePrinter(out: ByteBuffer, { rowSeparator, nullText }: OutputStyle, names: readonly string[]): RowPrinter {
  const width = Math.max(5, ...names.map(characterCount));
  const before = names.map((name, column) => `${column === 0 ? '' : rowSeparator}${name.padStart(width)} = `);
  return shapedPrinter(out, { before, after: rowSeparator, betweenRows: rowSeparator }, plainFormat(nullText));
}

/** Draws the rows of EXPLAIN QUERY PLAN as a tree. */
function planPrinter(out: ByteBuffer, statement: SqlStatement): RowPrinter {
  const steps: SqlValue[][] = [];
  const below = (parent: string, indent: string): string =>
    steps
      .filter((step) => step[1].text === parent)
      .map(([id, , , detail], index, { length }) => {
        const [branch, stem] = index === length - 1 ? ['`--', '   '] : ['|--', '|  '];
        return `${indent}${branch}${detail.text}\n${below(id.text, indent + stem)}`;
      })
      .join('');
  return {
    row: () => void steps.push(statement.values()),
    end: () => out.append(encode(`QUERY PLAN\n${below('0', '')}`)),
  };
}

/** `identifier` quotes a name where SQL needs that. */
export function createPrinter(
  out: ByteBuffer,
  style: OutputStyle,
  statement: SqlStatement,
  identifier: (name: string) => string,
): RowPrinter {
  const { mode, nullText } = style;
  if (statement.isQueryPlan) return planPrinter(out, statement);
  switch (mode) {
    case 'ascii':
    case 'list':
    case 'tabs':
      return separatedPrinter(out, style, statement, plainFormat(nullText));
    case 'quote':
      return separatedPrinter(out, style, statement, literalFormat);
    case 'csv':
      return separatedPrinter(out, style, statement, csvFormat(nullText, style.columnSeparator));
    case 'html':
      return htmlPrinter(out, style, statement);
    case 'insert': {
      const columns = style.headers ? `(${statement.names.map(identifier).join(',')})` : '';
      return insertPrinter(out, style.table + columns, statement.columnCount);
    }
    case 'json':
      return jsonPrinter(out, statement.names);
    case 'line':
      return linePrinter(out, style, statement.names);
    case 'qbox':
      return new TablePrinter(out, FRAMES.box, style, statement.names, literalFormat);
    default:
      return new TablePrinter(out, FRAMES[mode], style, statement.names, plainFormat(nullText));
  }
}
