// Changes to a program's table of functions. They are recorded, so that `restoreTable` can undo them for the next run.

interface TableChanges {
  /** The slots that earlier runs have added and that are free again, highest first. */
  spareSlots: number[];
  /** What the program itself had in each slot that was replaced. */
  readonly originals: Map<number, unknown>;
}

const allChanges = new WeakMap<WebAssembly.Table, TableChanges>();

function changesOf(table: WebAssembly.Table): TableChanges {
  const changes = allChanges.get(table) ?? { spareSlots: [], originals: new Map() };
  allChanges.set(table, changes);
  return changes;
}

/** Puts a WebAssembly function into the first free slot after the program's own, and gives that slot: a C pointer to it. */
export function addToTable(table: WebAssembly.Table, added: unknown): number {
  const slot = changesOf(table).spareSlots.pop() ?? table.grow(1);
  table.set(slot, added);
  return slot;
}

export function replaceInTable(table: WebAssembly.Table, slot: number, replacement: unknown): void {
  const { originals } = changesOf(table);
  if (!originals.has(slot)) originals.set(slot, table.get(slot));
  table.set(slot, replacement);
}

/** Undoes every replacement, and empties all slots after the program's own. */
export function restoreTable(table: WebAssembly.Table, ownSlots: number): void {
  const changes = changesOf(table);
  for (const [slot, original] of changes.originals) table.set(slot, original);
  changes.spareSlots = [];
  for (let slot = table.length - 1; slot >= ownSlots; slot--) {
    table.set(slot, null);
    changes.spareSlots.push(slot);
  }
}
