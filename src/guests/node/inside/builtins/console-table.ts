import { inspect } from 'node-inspect-extracted';
import { sys } from '../natives.ts';

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function cellOf(value: unknown): string {
  const depth = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2 ? -1 : 0;
  return inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity });
}

/** Each column's heading and cells. A missing cell is a hole. */
function columnsOf(data: object, only: string[] | undefined): [string, string[]][] {
  if (data instanceof Map || data instanceof Set) {
    const keys: [string, string[]][] = data instanceof Map ? [['Key', [...data.keys()].map(cellOf)]] : [];
    return [
      ['(iteration index)', [...data].map((_item, i) => String(i))],
      ...keys,
      ['Values', [...data.values()].map(cellOf)],
    ];
  }
  // An object orders whole-number keys first, as Node's table does.
  const columns: Record<string, string[]> = Object.create(null);
  const values: string[] = [];
  Object.values(data).forEach((row, i) => {
    if (!isObject(row) && !only) values[i] = cellOf(row);
    for (const key of only ?? (isObject(row) ? Object.keys(row) : [])) {
      columns[key] ??= [];
      if (isObject(row) && Object.hasOwn(row, key)) columns[key][i] = cellOf(row[key]);
    }
  });
  const last: [string, string[]][] = values.length > 0 ? [['Values', values]] : [];
  return [['(index)', Object.keys(data)], ...Object.entries(columns), ...last];
}

const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : sys('widthOf', text));

export function drawTable(data: object, only?: string[]): string {
  const columns = columnsOf(data, only);
  const rows = [
    columns.map(([heading]) => heading),
    ...columns[0][1].map((_index, i) => columns.map(([, cells]) => cells[i] ?? '')),
  ];
  const widths = columns.map((_column, i) => rows.reduce((most, row) => Math.max(most, widthOf(row[i])), 0));
  const rule = ([left, middle, right]: string): string =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const [head, ...body] = rows.map(
    (row) => `│ ${row.map((cell, i) => cell + ' '.repeat(widths[i] - widthOf(cell))).join(' │ ')} │`,
  );
  return [rule('┌┬┐'), head, rule('├┼┤'), ...body, rule('└┴┘')].join('\n');
}
