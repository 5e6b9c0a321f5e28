// The output modes, and the settings that go with them.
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

export type OutputMode = (typeof MODES)[number];

export interface OutputStyle {
  mode: OutputMode;
  /** `undefined` until the user sets it. */
  headers: boolean | undefined;
  columnSeparator: string;
  rowSeparator: string;
  nullText: string;
  /** The table name for the mode `insert`, quoted as SQL. */
  table: string;
  /** The width of each column. A negative width aligns the column right. */
  widths: readonly number[];
  /** The width at which a table's cells go on in the next line. */
  wrap: number;
}

const SEPARATORS: Partial<Record<OutputMode, readonly [column: string, row: string]>> = {
  ascii: ['\x1f', '\x1e'],
  csv: [',', '\r\n'],
  list: ['|', '\n'],
  quote: [',', '\n'],
  tabs: ['\t', '\n'],
};

export function setMode(style: OutputStyle, mode: OutputMode): void {
  style.mode = mode;
  [style.columnSeparator, style.rowSeparator] = SEPARATORS[mode] ?? [style.columnSeparator, '\n'];
}
