// Work that an older version saved can hold read-only stubs in the place of WebContainer's node_modules.
import type { InodeRecord } from '../../fs/change-set.ts';

const TOP_MODE = 0o7555;
const STUB_MODES: Partial<Record<InodeRecord['type'], number[]>> = {
  directory: [TOP_MODE, 0o7111],
  file: [0o444, 0o555],
};

/**
 * Gives the inodes of each node_modules that holds nothing but stubs. They would be in the way of the next `npm
 * install`.
 */
export function findPackageStubs(records: ReadonlyMap<number, InodeRecord>): number[] {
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
    const subtree = [top];
    for (const { ino } of subtree) subtree.push(...(entries.get(ino) ?? []));
    const hasOnlyStubs = subtree.every(
      ({ type, mode, links }) => links.length === 1 && STUB_MODES[type]?.includes(mode),
    );
    return hasOnlyStubs ? subtree.map(({ ino }) => ino) : [];
  });
}
