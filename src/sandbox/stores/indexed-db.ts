// A saved workspace is the database `tabshell:NAME`, with four stores: `inodes` and `chunks` by number, the host's
// `values` by key, and `meta`, which holds the `format` version and the `revision`, a count of saves.
import type { ChangeSet } from '../../fs/change-set.ts';
import { ChangePacker, ChangeUnpacker } from '../../fs/wire.ts';
import type { Core } from '../host/core.ts';
import { SavedJournal } from '../host/saved-journal.ts';
import { SandboxStorage } from './storage.ts';
import { checkTree, checkVersion, damaged, UnreadableData } from './validate.ts';

const FORMAT_VERSION = 1;
const STORES = ['meta', 'inodes', 'chunks', 'values'];
/** After a reload, the page before may hold the lock a moment longer. */
const LOCK_WAIT_MS = 500;
const OPEN_WAIT_MS = 10_000;
const IN_OTHER_TAB = 'This workspace is open in another tab, so changes here are not saved.';

const resultOf = <Value>(request: IDBRequest<Value>): Promise<Value> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function openDatabase(name: string): Promise<IDBDatabase> {
  // With no version given, a database from a newer tabshell opens as it is, and is never upgraded by an older one.
  const request = indexedDB.open(name);
  request.onupgradeneeded = () => {
    const [meta] = STORES.map((store) => request.result.createObjectStore(store));
    meta.put(FORMAT_VERSION, 'format');
    meta.put(0, 'revision');
  };
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('it does not answer')), OPEN_WAIT_MS);
    resultOf(request)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Gives the function that releases the lock, or nothing where another tab has it. */
function takeLock(name: string): Promise<(() => void) | undefined> {
  return new Promise((resolve) => {
    const hold = (): Promise<void> => new Promise((release) => resolve(() => release()));
    // Without locks, the revision alone keeps two tabs from overwriting each other.
    if (!navigator.locks) resolve(() => {});
    else
      navigator.locks
        .request(name, { signal: AbortSignal.timeout(LOCK_WAIT_MS) }, hold)
        .catch((error) => resolve(error.name === 'SecurityError' ? () => {} : undefined));
  });
}

class SavedWorkspace extends SandboxStorage {
  readonly #core: Core;
  #database: IDBDatabase | undefined;
  #release: (() => void) | undefined;
  #packer = new ChangePacker();
  #revision = 0;

  constructor(core: Core) {
    super();
    this.#core = core;
  }

  async open(name: string): Promise<void> {
    try {
      this.#release = await takeLock(`tabshell:${name}`);
      this.#database = await openDatabase(`tabshell:${name}`);
      this.#database.onversionchange = () =>
        this.#stop('The saved workspace was changed or removed elsewhere, so changes here are not saved.');
      await this.#load(this.#database, `The saved workspace "${name}"`);
    } catch (error) {
      this.#stop(
        `The browser's storage cannot be used (${error instanceof Error ? error.message : error}), so nothing is saved.`,
      );
      if (error instanceof UnreadableData) throw error;
      return;
    }
    this.saving = true;
    if (!this.#release) this.#stop(IN_OTHER_TAB);
    this.#core.changeListeners.add((changes) => this.#saveFiles(changes));
  }

  override async set(key: string, value: unknown): Promise<void> {
    await super.set(key, value);
    this.#save((transaction) => transaction.objectStore('values').put(this.get(key), key));
    await this.#core.saved;
  }

  override async close(): Promise<void> {
    await this.#core.saved;
    this.#letGo();
  }

  async #load(database: IDBDatabase, what: string): Promise<void> {
    const has = (store: string): boolean => database.objectStoreNames.contains(store);
    checkVersion(
      what,
      has('meta') && (await resultOf(database.transaction('meta').objectStore('meta').get('format'))),
      FORMAT_VERSION,
    );
    if (!STORES.every(has)) throw damaged(what, 'a part of it is missing');
    const transaction = database.transaction(STORES);
    const [meta, inodes, chunks, values] = await Promise.all(
      STORES.map(async (name) => {
        const store = transaction.objectStore(name);
        const [keys, stored] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
        return new Map(keys.map((key, i) => [key, stored[i]]));
      }),
    );
    const packed = { changed: [...inodes.values()], removed: [], newChunks: [...chunks] as [number, Uint8Array][] };
    checkTree(what, packed, (id) => chunks.get(id) instanceof Uint8Array);
    const set = new ChangeUnpacker().unpack(packed);
    this.#packer = new ChangePacker({ set, packed });
    this.#revision = meta.get('revision');
    this.#core.replica.apply(set);
    for (const [key, value] of values) this.values.set(String(key), value);
  }

  #saveFiles(changes: ChangeSet): void {
    if (!this.saving) return;
    const forgotten: number[] = [];
    const { changed, removed, newChunks } = this.#packer.pack(changes, (id) => forgotten.push(id));
    this.#save((transaction) => {
      const inodes = transaction.objectStore('inodes');
      const chunks = transaction.objectStore('chunks');
      for (const ino of removed) inodes.delete(ino);
      for (const record of changed) inodes.put(record, record.ino);
      for (const id of forgotten) chunks.delete(id);
      for (const [id, bytes] of newChunks) chunks.put(bytes, id);
    });
  }

  /** Each save is one transaction, and builds on the one before: after a failure there is no other. */
  #save(write: (transaction: IDBTransaction) => void): void {
    const previous = this.#core.saved ?? Promise.resolve();
    this.#core.saved = previous
      .then(() => (this.saving && this.#database ? this.#commit(this.#database, write) : undefined))
      .catch((error: Error | null) => {
        const cause =
          error?.name === 'QuotaExceededError' ? "The browser's storage is full" : `Saving failed (${error?.message})`;
        this.#stop(`${cause}, so later changes are not saved.`);
      });
  }

  async #commit(database: IDBDatabase, write: (transaction: IDBTransaction) => void): Promise<void> {
    const transaction = database.transaction(STORES, 'readwrite');
    const meta = transaction.objectStore('meta');
    if ((await resultOf(meta.get('revision'))) !== this.#revision) return this.#stop(IN_OTHER_TAB);
    try {
      meta.put(++this.#revision, 'revision');
      write(transaction);
    } catch (error) {
      transaction.abort();
      throw error;
    }
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve();
      transaction.onabort = () => reject(transaction.error);
    });
  }

  #stop(problem: string): void {
    this.problem = problem;
    this.#letGo();
    this.#core.emit('storage', { problem });
  }

  #letGo(): void {
    this.saving = false;
    this.#database?.close();
    this.#release?.();
  }
}

/** Loads a saved workspace into the replica, and saves every later change. */
export async function openStore(core: Core, name: string): Promise<SandboxStorage> {
  if (!('indexedDB' in globalThis))
    throw new TypeError('persist needs IndexedDB, which this runtime lacks: use sandbox.snapshot() instead');
  const workspace = new SavedWorkspace(core);
  await workspace.open(name);
  SavedJournal.attach(core.checkpoints, core.replica, workspace);
  return workspace;
}
