// Keeps a sandbox in IndexedDB. One tab at a time saves; any other waits, and takes over when that one has gone.
import type { ChangeSet } from '../../fs/change-set.ts';
import { ChangePacker } from '../../fs/wire.ts';
import type { SavedClaims } from '../host/mount-registry.ts';
import type { SandboxHost } from '../host/sandbox-host.ts';
import { SavedJournal } from '../host/saved-journal.ts';
import { type StoredState, WorkspaceDatabase, Writes } from './database.ts';
import { SandboxStorage } from './storage.ts';
import { UnreadableData } from './validate.ts';

/** After a reload, the page before may hold the lock a moment longer. */
const LOCK_WAIT_MS = 500;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;
/** The key of the value that holds the mounts' claims. */
const CLAIMS_KEY = 'tabshell:mounts';
const IN_OTHER_TAB = 'This workspace is open in another tab. Changes here are not saved until that tab is closed.';
const CHANGED_ELSEWHERE = 'The saved workspace was changed or removed elsewhere, so changes here are not saved.';

const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Gives the function that releases the lock, or nothing where another tab has it. */
function takeLock(name: string, options: LockOptions): Promise<(() => void) | undefined> {
  return new Promise((resolve) => {
    const hold = (lock: Lock | null): unknown =>
      lock ? new Promise<void>((release) => resolve(release)) : resolve(undefined);
    // Without locks, the revision alone keeps two tabs from overwriting each other.
    if (!navigator.locks) resolve(() => {});
    else
      navigator.locks
        .request(`tabshell:${name}`, options, hold)
        .catch((error) => resolve(error.name === 'SecurityError' ? () => {} : undefined));
  });
}

class SavedWorkspace extends SandboxStorage {
  readonly #host: SandboxHost;
  readonly #name: string;
  readonly #database: WorkspaceDatabase;
  #releaseLock: (() => void) | undefined;
  /** What was stored when this tab opened the workspace. It is kept only while another tab may be saving. */
  #opened: StoredState | undefined;
  #journal: SavedJournal | undefined;
  #packer = new ChangePacker();
  #revision = 0;
  /** What no transaction has stored yet. A failed one puts its writes back here. */
  #backlog = new Writes();
  #isFlushQueued = false;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;
  #hasAskedToPersist = false;
  #hasEnded = false;

  constructor(host: SandboxHost, name: string) {
    super();
    this.#host = host;
    this.#name = name;
    this.#database = new WorkspaceDatabase(name, () => this.#end(CHANGED_ELSEWHERE));
  }

  async open(): Promise<void> {
    this.#host.changeListeners.add((changes) => this.#saveFiles(changes));
    try {
      this.#releaseLock = await takeLock(this.#name, { signal: AbortSignal.timeout(LOCK_WAIT_MS) });
      const stored = await this.#database.read();
      this.#packer = new ChangePacker(stored.files);
      this.#revision = stored.revision;
      this.#host.replica.apply(stored.files.set);
      for (const [key, value] of stored.values) this.values.set(key, value);
      if (this.#releaseLock) return this.#report(undefined);
      this.#opened = stored;
      this.#retryLater(IN_OTHER_TAB, FIRST_RETRY_MS);
    } catch (error) {
      this.#end(`The browser's storage cannot be used (${causeOf(error)}), so nothing is saved.`);
      if (error instanceof UnreadableData) throw error;
    }
  }

  attachJournal(): void {
    this.#journal = SavedJournal.attach(this.#host.checkpoints, this.#host.replica, this);
  }

  override async set(key: string, value: unknown): Promise<void> {
    await super.set(key, value);
    if (!this.#hasEnded) this.#backlog.put('values', key, this.get(key));
    this.#noteChange();
    await this.#host.saved;
  }

  override async close(): Promise<void> {
    clearTimeout(this.#retryTimer);
    await this.#host.saved;
    this.#release();
  }

  #saveFiles(changes: ChangeSet): void {
    if (!this.#hasEnded) this.#addToBacklog(changes);
    this.#noteChange();
  }

  #addToBacklog(changes: ChangeSet): void {
    const backlog = this.#backlog;
    const { changed, removed, newChunks } = this.#packer.pack(changes, (id) => backlog.delete('chunks', id));
    for (const ino of removed) backlog.delete('inodes', ino);
    for (const record of changed) backlog.put('inodes', record.ino, record);
    for (const [id, bytes] of newChunks) backlog.put('chunks', id, bytes);
  }

  #noteChange(): void {
    this.#report(this.problem, true);
    if (this.saving) this.#queueFlush();
  }

  /** All that changes while one transaction runs goes into the next, so saving cannot fall behind. */
  #queueFlush(): void {
    if (this.#isFlushQueued) return;
    this.#isFlushQueued = true;
    this.#host.saved = Promise.resolve(this.#host.saved)
      .then(() => {
        this.#isFlushQueued = false;
        return this.#hasEnded ? undefined : this.#flush();
      })
      .catch((error: unknown) => this.#fail(error));
  }

  async #flush(): Promise<void> {
    const writes = this.#backlog;
    this.#backlog = new Writes();
    if (!writes.isEmpty) {
      const isWritten = await this.#database.write(writes, this.#revision).catch((error: unknown) => {
        this.#backlog = writes.append(this.#backlog);
        throw error;
      });
      if (!isWritten) return this.#recover();
      this.#revision++;
      this.#askToPersist();
    }
    if (this.#hasEnded) return;
    this.#retryMs = FIRST_RETRY_MS;
    this.#report(undefined, !this.#backlog.isEmpty);
    if (this.unsaved) this.#queueFlush();
  }

  /** The store is not as this tab left it. Where the browser has emptied it, all is saved anew. */
  async #recover(): Promise<void> {
    const stored = await this.#database.read().catch(() => undefined);
    if (stored?.revision !== 0) return this.#end(CHANGED_ELSEWHERE);
    this.#startOver(stored.revision);
    return this.#flush();
  }

  /** Makes the next transaction replace the stored workspace with this one. */
  #startOver(revision: number): void {
    this.#revision = revision;
    this.#packer = new ChangePacker();
    this.#backlog = new Writes();
    this.#backlog.replacesAll = true;
    this.#addToBacklog(this.#host.replica.whole);
    for (const [key, value] of this.values) this.#backlog.put('values', key, value);
  }

  async #retry(): Promise<void> {
    // A forgotten tab in the background must not take the workspace from one that is only reloading.
    const wantsLock = this.unsaved || globalThis.document?.visibilityState !== 'hidden';
    if (wantsLock) this.#releaseLock ??= await takeLock(this.#name, { ifAvailable: true });
    if (this.#hasEnded) return this.#release();
    if (!this.#releaseLock) return this.#retryLater(IN_OTHER_TAB, FIRST_RETRY_MS);
    if (this.#opened) await this.#takeOver(this.#opened);
    this.#queueFlush();
  }

  async #takeOver(opened: StoredState): Promise<void> {
    const [stored, { changedKeys, takeInFiles, takeInValues }] = await Promise.all([
      this.#database.read(),
      import('./take-over.ts'),
    ]);
    if (stored.revision !== opened.revision) {
      // An emptied store holds no other tab's work, and must not count as the removal of every file.
      const theirs = stored.revision === 0 ? opened : stored;
      const setAside = await takeInFiles(this.#host, opened, theirs);
      const changed = changedKeys(opened, theirs);
      if (changed.some(SavedJournal.ownsKey)) this.#journal?.dropUpToNow(theirs.values);
      const ofHost = changed.filter((key) => !SavedJournal.ownsKey(key) && key !== CLAIMS_KEY);
      const keys = takeInValues(this.values, ofHost, opened, theirs);
      this.#startOver(stored.revision);
      this.#host.emit('takeover', { setAside, keys });
    }
    this.#opened = undefined;
  }

  /**
   * Asks the browser not to evict the workspace when space is short. Firefox asks the person, so this waits for the
   * second save.
   */
  #askToPersist(): void {
    if (this.#hasAskedToPersist || this.#revision < 2) return;
    this.#hasAskedToPersist = true;
    navigator.storage?.persist?.().catch(() => {});
  }

  #fail(error: unknown): void {
    if (this.#hasEnded) return;
    const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
    const cause = isFull ? "The browser's storage is full" : `Saving failed (${causeOf(error)})`;
    this.#retryLater(`${cause}, so changes are not saved for now.`, this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }

  #retryLater(problem: string, ms: number): void {
    this.#report(problem);
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.#retry().catch((error: unknown) => this.#fail(error)), ms);
  }

  #report(problem: string | undefined, unsaved = this.unsaved): void {
    const saving = problem === undefined && !this.#hasEnded;
    if (problem !== undefined && problem !== this.problem) this.#host.emit('storage', { problem });
    if (problem === this.problem && unsaved === this.unsaved && saving === this.saving) return;
    Object.assign(this, { saving, problem, unsaved });
    this.#host.emit('save', { saving, problem, unsaved });
  }

  /** Stops saving for good. */
  #end(problem: string): void {
    this.#release();
    this.#report(problem);
  }

  #release(): void {
    this.#hasEnded = true;
    this.saving = false;
    this.#backlog = new Writes();
    clearTimeout(this.#retryTimer);
    this.#database.close();
    this.#releaseLock?.();
  }
}

/** Loads a saved workspace into the replica, and saves every later change. */
export async function openStore(host: SandboxHost, name: string): Promise<SandboxStorage> {
  if (!('indexedDB' in globalThis))
    throw new TypeError('persist needs IndexedDB, which is missing here: use sandbox.snapshot() instead');
  const workspace = new SavedWorkspace(host, name);
  await workspace.open();
  workspace.attachJournal();
  host.mounts.load((workspace.get(CLAIMS_KEY) ?? []) as SavedClaims);
  host.mounts.onChange = () => void workspace.set(CLAIMS_KEY, host.mounts.saved);
  return workspace;
}
