import { applyChanges, contentOf, type InodeRecord, recordOf, sizeOf } from '../../fs/change-set.ts';
import { SystemError } from '../../fs/errors.ts';
import { type Inode, pathOfLink } from '../../fs/inode.ts';
import type { FileTree } from '../../fs/tree.ts';
import { ChangePacker, ChangeUnpacker, type PackedChanges } from '../../fs/wire.ts';
import { equalBytes } from '../../text/bytes.ts';
import type { GuestChanges } from '../protocol.ts';

const sameContent = (a: InodeRecord | undefined, b: InodeRecord | undefined): boolean =>
  sizeOf(a) === sizeOf(b) && a?.target === b?.target && equalBytes(contentOf(a), contentOf(b));

/** The engine's side of a guest's copy of the files. Other processes may change them while the guest does. */
export class Mirror {
  readonly #tree: FileTree;
  readonly #packer = new ChangePacker();
  readonly #unpacker = new ChangeUnpacker();
  /** What the guest believes. */
  readonly #believed = new Map<number, InodeRecord>();
  /** Where that may be wrong. */
  readonly #stale: Set<number>;
  /** Leads from what the guest made to what another process had made under the same name. */
  readonly #twins = new Map<number, number>();

  constructor(tree: FileTree) {
    this.#tree = tree;
    this.#stale = new Set(tree.inodes.keys());
    tree.observers.add(this.#observe);
  }

  stop(): void {
    this.#tree.observers.delete(this.#observe);
  }

  /** What brings the guest up to date. */
  update(): PackedChanges {
    const changed: InodeRecord[] = [];
    const removed: number[] = [];
    for (const ino of this.#stale) {
      const inode = this.#tree.inodes.get(ino);
      if (inode) changed.push(recordOf(inode));
      else if (this.#believed.delete(ino)) removed.push(ino);
    }
    for (const record of changed) this.#believed.set(record.ino, record);
    this.#stale.clear();
    this.#twins.clear();
    this.#tree.startEpoch();
    return this.#packer.pack({ changed, removed });
  }

  /** Takes in the guest's changes, but for those that would undo another process's. Gives the paths of those. */
  merge({ changes, appended }: GuestChanges): string[] {
    const { inodes } = this.#tree;
    const theirs = this.#unpacker.unpack(changes);
    const refused: string[] = [];
    const refuse = ({ links }: Inode): void => void refused.push(pathOfLink(links[0]));
    const leaving = new Set([...theirs.removed, ...theirs.changed.map(({ ino }) => ino)]);
    const changed: InodeRecord[] = [];
    const agreed: number[] = [];

    for (const record of theirs.changed) {
      const links = record.links.map(([parent, name]) => [this.#twins.get(parent) ?? parent, name] as const);
      const base = this.#believed.get(record.ino);
      const rival = this.#rivalFor(links, leaving);
      const canJoin = !base && rival && (rival.type === 'directory' || appended.includes(record.ino));
      if (canJoin && rival.type === record.type) this.#twins.set(record.ino, rival.ino);
      const ino = this.#twins.get(record.ino) ?? record.ino;
      const ours = inodes.get(ino);
      if (rival && ino === record.ino && (rival.type === 'directory' || !sameContent(recordOf(rival), record)))
        refuse(rival);
      else if (ino === record.ino && !this.#stale.has(ino)) {
        changed.push({ ...record, links });
        if (String(links) === String(record.links)) agreed.push(ino);
      } else if (ours) {
        const merged = mergeRecords(base, { ...record, links }, recordOf(ours), appended.includes(record.ino));
        if (merged) changed.push(merged);
        else refuse(ours);
      }
    }
    const removed = theirs.removed.filter((ino) => {
      const ours = inodes.get(ino);
      const isEdited = ours && this.#stale.has(ino) && this.#holdsNewWork(ours);
      if (isEdited) refuse(ours);
      return !isEdited;
    });

    this.#checkQuota(changed, removed);
    for (const record of theirs.changed) this.#believed.set(record.ino, record);
    for (const ino of theirs.removed) this.#believed.delete(ino);
    applyChanges(this.#tree, { changed, removed });
    for (const ino of leaving) this.#stale.add(ino);
    for (const ino of agreed) if (inodes.has(ino)) this.#stale.delete(ino);
    this.#tree.startEpoch();
    return refused;
  }

  /** What another process has put under one of these names, unknown to the guest. */
  #rivalFor(links: InodeRecord['links'], leaving: ReadonlySet<number>): Inode | undefined {
    return links
      .map(([parent, name]) => {
        const directory = this.#tree.inodes.get(parent);
        return directory?.type === 'directory' ? directory.entries.get(name) : undefined;
      })
      .find((occupant) => occupant && !leaving.has(occupant.ino));
  }

  #holdsNewWork(inode: Inode): boolean {
    if (inode.type === 'directory') return [...inode.entries.values()].some(({ ino }) => !this.#believed.has(ino));
    return !sameContent(this.#believed.get(inode.ino), recordOf(inode));
  }

  /** The guest keeps to the quota by itself, but does not see what others have written since. */
  #checkQuota(changed: readonly InodeRecord[], removed: readonly number[]): void {
    const { inodes, quota, usedBytes } = this.#tree;
    let bytes = 0;
    let count = 0;
    for (const record of changed) bytes += sizeOf(record);
    for (const ino of [...removed, ...changed.map((record) => record.ino)]) {
      const inode = inodes.get(ino);
      if (inode) count--;
      if (inode?.type === 'file') bytes -= inode.size;
    }
    count += changed.length;
    if ((bytes > 0 && usedBytes + bytes > quota.fileBytes) || (count > 0 && inodes.size + count > quota.fileCount)) {
      throw new SystemError('ENOSPC');
    }
  }

  readonly #observe = ({ ino }: Inode): void => {
    if (this.#believed.has(ino) || this.#tree.inodes.has(ino)) this.#stale.add(ino);
    else this.#stale.delete(ino);
  };
}

/** Joins two changes to one inode, field by field. Gives nothing where each has its own idea of the content. */
function mergeRecords(
  base: InodeRecord | undefined,
  theirs: InodeRecord,
  ours: InodeRecord,
  appends: boolean,
): InodeRecord | undefined {
  let { chunks } = ours;
  if (appends) chunks = [...(chunks ?? []), { bytes: contentOf(theirs).slice(sizeOf(base)) }];
  else if (!sameContent(base, theirs) && !sameContent(ours, theirs)) {
    if (!sameContent(base, ours)) return undefined;
    chunks = theirs.chunks;
  }
  const pick = <Field extends 'mode' | 'links' | 'mtimeMs'>(field: Field): InodeRecord[Field] =>
    (!base || String(base[field]) === String(theirs[field]) ? ours : theirs)[field];
  const ctimeMs = Math.max(ours.ctimeMs, theirs.ctimeMs);
  return { ...ours, chunks, ctimeMs, mode: pick('mode'), links: pick('links'), mtimeMs: pick('mtimeMs') };
}
