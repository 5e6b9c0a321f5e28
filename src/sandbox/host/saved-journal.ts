// Keeps the journal among a saved workspace's values, so that `undo` outlives a reload. Each entry is one value, in a
// numbered slot. It holds the contents that its edits replaced, but not those that they wrote: the files have these.
import { type InodeRecord, sizeOf } from '../../fs/change-set.ts';
import type { SandboxStorage } from '../stores/storage.ts';
import type { Checkpoints } from './checkpoints.ts';
import { type InodeEdit, type JournalEntry, RECORD_BYTES } from './journal.ts';
import type { Replica } from './replica.ts';

const HEAD_KEY = 'tabshell:journal';
const FORMAT_VERSION = 1;
/** The most that is saved. The whole journal is read at each start, so it must stay small. */
const MAX_BYTES = 32 * 2 ** 20;
/** An entry is written whole, so a large one that keeps changing is written less often. */
const BYTES_PER_MS = 5000;
/** Checkpoint ids are reserved in blocks, so that no later visit uses one again. */
const ID_BLOCK = 1000;

interface Head {
  readonly version: number;
  reservedIds: number;
  droppedUpTo: number;
}

interface Slot {
  readonly entry: JournalEntry;
  readonly bytes: number;
  readonly nextWriteAt: number;
}

const slotKey = (index: number): string => `${HEAD_KEY}:${index}`;
const editsIn = (entry: JournalEntry): InodeEdit[] => [...entry.edits.values()].flat();
const savedSize = (entry: JournalEntry): number =>
  editsIn(entry).reduce((sum, { before }) => sum + RECORD_BYTES + sizeOf(before), 0);

function withoutWrittenContents(entry: JournalEntry): JournalEntry {
  const strip = (edit: InodeEdit): InodeEdit => ({
    ...edit,
    after: edit.after && { ...edit.after, chunks: undefined },
  });
  return {
    ...entry,
    bytes: savedSize(entry),
    edits: new Map([...entry.edits].map(([ino, all]) => [ino, all.map(strip)])),
  };
}

/** Finds each written content again, in the present files or in what a later edit replaced. */
function restoreWrittenContents(edits: readonly InodeEdit[], replica: Replica): void {
  const versionOf = ({ ino, ctimeMs }: InodeRecord): string => `${ino} ${ctimeMs}`;
  const replaced = new Map(edits.flatMap(({ before }) => (before ? [[versionOf(before), before] as const] : [])));
  for (const edit of edits) {
    if (edit.after?.type !== 'file') continue;
    const present = replica.records.get(edit.after.ino);
    edit.after =
      present?.ctimeMs === edit.after.ctimeMs ? present : (replaced.get(versionOf(edit.after)) ?? edit.after);
  }
}

export class SavedJournal {
  readonly #checkpoints: Checkpoints;
  readonly #storage: SandboxStorage;
  readonly #head: Head;
  readonly #slots: (Slot | undefined)[] = [];
  readonly #unsaved = new Set<JournalEntry>();

  /** Loads the journal of a workspace that has just been opened, and saves it from then on. */
  static attach(checkpoints: Checkpoints, replica: Replica, storage: SandboxStorage): SavedJournal | undefined {
    const head = storage.get(HEAD_KEY) as Head | undefined;
    if (head && head.version !== FORMAT_VERSION) return undefined;
    const saved = new SavedJournal(checkpoints, storage, {
      version: FORMAT_VERSION,
      reservedIds: 0,
      droppedUpTo: 0,
      ...head,
    });
    saved.#load(replica);
    checkpoints.onCreate = () => saved.#atCheckpoint();
    checkpoints.journal.onChange = (entry) => saved.#noteChange(entry);
    return saved;
  }

  static ownsKey(key: string): boolean {
    return key.startsWith(HEAD_KEY);
  }

  private constructor(checkpoints: Checkpoints, storage: SandboxStorage, head: Head) {
    this.#checkpoints = checkpoints;
    this.#storage = storage;
    this.#head = head;
  }

  /**
   * For a tab that takes over from another. The journal among that tab's `values` names other inodes and may use the
   * same checkpoint ids, so the checkpoints of both count as dropped.
   */
  dropUpToNow(values: ReadonlyMap<string, unknown>): void {
    const checkpoints = this.#checkpoints;
    const lastId = Math.max(checkpoints.latestId, (values.get(HEAD_KEY) as Head | undefined)?.reservedIds ?? 0);
    checkpoints.latestId = lastId;
    checkpoints.journal.droppedUpTo = lastId;
    checkpoints.journal.entries.length = 0;
    Object.assign(this.#head, { reservedIds: lastId, droppedUpTo: lastId });
    this.#dropOldest();
    this.#write(HEAD_KEY, this.#head);
  }

  #load(replica: Replica): void {
    for (;;) {
      const stored = this.#storage.get(slotKey(this.#slots.length)) as JournalEntry | null | undefined;
      if (stored === undefined) break;
      const edits = new Map([...(stored?.edits ?? [])].map(([ino, all]) => [ino, all.map((edit) => ({ ...edit }))]));
      this.#slots.push(stored ? { entry: { ...stored, edits }, bytes: stored.bytes, nextWriteAt: 0 } : undefined);
    }
    const entries = this.#usedSlots().map(({ entry }) => entry);
    restoreWrittenContents(entries.flatMap(editsIn), replica);
    this.#checkpoints.latestId = this.#head.reservedIds;
    this.#checkpoints.journal.resume(entries, this.#head.droppedUpTo);
  }

  /** Oldest first. */
  #usedSlots(): Slot[] {
    return this.#slots.filter((slot) => slot !== undefined).sort((a, b) => a.entry.checkpoint - b.entry.checkpoint);
  }

  #atCheckpoint(): void {
    for (const entry of this.#unsaved) this.#save(entry);
    if (this.#checkpoints.latestId <= this.#head.reservedIds) return;
    this.#head.reservedIds += ID_BLOCK;
    this.#write(HEAD_KEY, this.#head);
  }

  #noteChange(entry: JournalEntry): void {
    const slot = this.#slots.find((one) => one?.entry === entry);
    if (slot && performance.now() < slot.nextWriteAt) this.#unsaved.add(entry);
    else this.#save(entry);
  }

  #save(entry: JournalEntry): void {
    this.#unsaved.delete(entry);
    if (entry.checkpoint <= this.#head.droppedUpTo) return;
    const bytes = savedSize(entry);
    const index = this.#slotIndexFor(entry);
    this.#slots[index] = { entry, bytes, nextWriteAt: performance.now() + Math.floor(bytes / BYTES_PER_MS) };
    this.#dropOldest();
    if (this.#slots[index]) this.#write(slotKey(index), withoutWrittenContents(entry));
  }

  /** The entry's own slot, or else the first free one. */
  #slotIndexFor(entry: JournalEntry): number {
    const own = this.#slots.findIndex((slot) => slot?.entry === entry);
    if (own >= 0) return own;
    const free = this.#slots.indexOf(undefined);
    return free >= 0 ? free : this.#slots.length;
  }

  #dropOldest(): void {
    const used = this.#usedSlots();
    let bytes = used.reduce((sum, slot) => sum + slot.bytes, 0);
    for (const slot of used) {
      const { checkpoint } = slot.entry;
      if (bytes <= MAX_BYTES && checkpoint > this.#checkpoints.journal.droppedUpTo) return;
      bytes -= slot.bytes;
      this.#head.droppedUpTo = Math.max(this.#head.droppedUpTo, checkpoint);
      this.#write(HEAD_KEY, this.#head);
      const index = this.#slots.indexOf(slot);
      this.#slots[index] = undefined;
      this.#write(slotKey(index), null);
    }
  }

  #write(key: string, value: unknown): void {
    void this.#storage.set(key, value);
  }
}
