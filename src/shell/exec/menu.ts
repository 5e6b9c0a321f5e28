import { displayWidth } from '../../text/width.ts';

/** Tabs and spaces from one column to another. */
function gap(from: number, to: number): string {
  const tabs = Math.floor(to / 8) - Math.floor(from / 8);
  return '\t'.repeat(tabs) + ' '.repeat(tabs > 0 ? to % 8 : to - from);
}

/** The numbered list of `select`. It runs down as many columns as fit, but is never a single row. */
export function formatMenu(items: readonly string[], screenWidth: number): string {
  const digits = String(items.length).length;
  const columnWidth = items.reduce((widest, item) => Math.max(widest, displayWidth(item)), 0) + digits + 4;
  const fitting = Math.ceil(items.length / (Math.floor(screenWidth / columnWidth) || 1));
  const rows = fitting === 1 ? items.length : fitting;
  let menu = '';
  for (let row = 0; row < rows; row++) {
    for (let index = row, start = 0; index < items.length; index += rows, start += columnWidth) {
      const cell = `${String(index + 1).padStart(start === 0 ? String(rows).length : digits)}) ${items[index]}`;
      menu += cell + (index + rows < items.length ? gap(start + displayWidth(cell), start + columnWidth) : '\n');
    }
  }
  return menu;
}
