import type { ChangeSet, InodeRecord } from '../../fs/change-set.ts';
import { ROOT_INO } from '../../fs/inode.ts';

/** Stored data is damaged or too new. The caller must leave it as it is. */
export class UnreadableData extends Error {}

export const damaged = (what: string, cause: string): UnreadableData =>
  new UnreadableData(`${what} is damaged: ${cause}.`);

export function checkVersion(what: string, version: unknown, newest: number): void {
  if (!Number.isInteger(version) || Number(version) < 1) throw damaged(what, 'it has no format version');
  if (Number(version) > newest) {
    throw new UnreadableData(
      `${what} has format version ${version}, and this tabshell reads up to ${newest}. Open it with a newer tabshell.`,
    );
  }
}

const isName = (name: unknown): boolean => typeof name === 'string' && !/^\.{0,2}$|[/\0]/.test(name);

const isWellFormed = (record: InodeRecord<number>): boolean =>
  [record?.ino, record?.mode, record?.atimeMs, record?.mtimeMs, record?.ctimeMs, record?.birthtimeMs].every(
    Number.isFinite,
  ) &&
  ['file', 'directory', 'symlink', 'fifo'].includes(record.type) &&
  Array.isArray(record.links) &&
  record.links.every((link) => Array.isArray(link) && isName(link[1])) &&
  (record.type === 'file' ? Array.isArray(record.chunks) : record.chunks === undefined) &&
  (record.type !== 'symlink' || typeof record.target === 'string');

/** Checks that records make one whole tree, with all the content that they name. */
export function checkTree(what: string, { changed }: ChangeSet<number>, hasChunk: (id: number) => boolean): void {
  if (!Array.isArray(changed) || !changed.every(isWellFormed)) throw damaged(what, 'an entry makes no sense');
  if (!changed.every(({ chunks = [] }) => chunks.every(hasChunk))) throw damaged(what, "a file's content is missing");
  if (!isOneTree(changed)) throw damaged(what, 'its entries do not make a tree');
}

/** Whether every record and every link can be reached from the root, and no directory has two names. */
function isOneTree(records: readonly InodeRecord<number>[]): boolean {
  const entries = new Map<number, Map<string, InodeRecord<number>>>();
  let unreachedLinks = 0;
  for (const record of records) {
    for (const [parent, name] of record.links)
      entries.set(parent, (entries.get(parent) ?? new Map()).set(name, record));
    unreachedLinks += record.links.length;
  }
  const reached = new Set(
    records.filter(({ ino, type, links }) => ino === ROOT_INO && type === 'directory' && links.length === 0),
  );
  for (const { ino, type, links } of reached) {
    if (type !== 'directory' || links.length > 1) continue;
    for (const child of entries.get(ino)?.values() ?? []) {
      if (child.type !== 'directory' || child.links.length === 1) unreachedLinks--;
      reached.add(child);
    }
  }
  const hasUniqueNumbers = new Set(records.map(({ ino }) => ino)).size === records.length;
  return unreachedLinks <= 0 && reached.size === records.length && hasUniqueNumbers;
}
