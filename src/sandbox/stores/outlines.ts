// Stored work can hold an outline of WebContainer's node_modules: read-only stubs that stood for a container's packages.
import type { InodeRecord } from '../../fs/change-set.ts';

const TOP_MODE = 0o7555;
const STUB_MODES: Partial<Record<InodeRecord['type'], number[]>> = {
  directory: [TOP_MODE, 0o7111],
  file: [0o444, 0o555],
};

/** The inodes of all outlines. They would be in the way of the next `npm install`. */
export function findOutlines(records: ReadonlyMap<number, InodeRecord>): number[] {
  const all = [...records.values()];
  const tops = all.filter(({ mode, links }) => mode === TOP_MODE && links[0]?.[1] === 'node_modules');
  if (tops.length === 0) return [];
  const entries = new Map<number, InodeRecord[]>();
  for (const record of all) {
    for (const [parent] of record.links) {
      if (!entries.has(parent)) entries.set(parent, []);
      entries.get(parent)?.push(record);
    }
  }
  return tops.flatMap((top) => {
    const outline = [top];
    for (const { ino } of outline) outline.push(...(entries.get(ino) ?? []));
    const isOutline = outline.every(({ type, mode, links }) => links.length === 1 && STUB_MODES[type]?.includes(mode));
    return isOutline ? outline.map(({ ino }) => ino) : [];
  });
}
