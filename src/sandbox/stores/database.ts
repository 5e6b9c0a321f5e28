// A saved workspace is the database `tabshell:NAME`, with four stores: `inodes` and `chunks` by number, the host's
// `values` by key, and `meta`, which holds the `format` version and the `revision`, a count of saves.
import { ChangeUnpacker, type CommonTree } from '../../fs/wire.ts';
import { checkTree, checkVersion, damaged } from './validate.ts';

const FORMAT_VERSION = 1;
const DATA_STORES = ['inodes', 'chunks', 'values'] as const;
const STORES = ['meta', ...DATA_STORES];
const OPEN_WAIT_MS = 10_000;
const DELETED = Symbol('deleted');

type DataStore = (typeof DATA_STORES)[number];

/** All that a database holds. */
export interface StoredState {
  readonly revision: number;
  readonly files: CommonTree;
  readonly values: ReadonlyMap<string, unknown>;
}

/** The writes of one transaction. A later write to a key replaces an earlier one. */
export class Writes {
  readonly stores: Record<DataStore, Map<IDBValidKey, unknown>> = {
    inodes: new Map(),
    chunks: new Map(),
    values: new Map(),
  };
  /** These writes are the whole workspace, so the transaction first clears what is stored. */
  replacesAll = false;

  get isEmpty(): boolean {
    return DATA_STORES.every((name) => this.stores[name].size === 0);
  }

  put(store: DataStore, key: IDBValidKey, value: unknown): void {
    this.stores[store].set(key, value);
  }

  delete(store: DataStore, key: IDBValidKey): void {
    this.put(store, key, DELETED);
  }

  append(later: Writes): this {
    for (const name of DATA_STORES) for (const [key, value] of later.stores[name]) this.put(name, key, value);
    return this;
  }
}

const resultOf = <Value>(request: IDBRequest<Value>): Promise<Value> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function connect(name: string): Promise<IDBDatabase> {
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

/** The database of one workspace. It opens its connection again where the browser has closed it. */
export class WorkspaceDatabase {
  readonly #name: string;
  readonly #onRemoved: () => void;
  #connection: IDBDatabase | undefined;

  /** `onRemoved` is called when another page deletes or upgrades the database. */
  constructor(name: string, onRemoved: () => void) {
    this.#name = name;
    this.#onRemoved = onRemoved;
  }

  /** Throws `UnreadableData` where the data is damaged or too new. */
  read(): Promise<StoredState> {
    return this.#use(async (connection) => {
      const transaction = connection.transaction(STORES);
      const [meta, inodes, chunks, values] = await Promise.all(
        STORES.map(async (name) => {
          const store = transaction.objectStore(name);
          const [keys, stored] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
          return new Map(keys.map((key, i) => [key, stored[i]]));
        }),
      );
      const packed = { changed: [...inodes.values()], removed: [], newChunks: [...chunks] as [number, Uint8Array][] };
      checkTree(this.#title, packed, (id) => chunks.get(id) instanceof Uint8Array);
      return {
        revision: meta.get('revision'),
        files: { packed, set: new ChangeUnpacker().unpack(packed) },
        values: values as Map<string, unknown>,
      };
    });
  }

  /** Makes the writes in one transaction, as the next revision. Gives false, and writes nothing, if `revision` is not the stored one. */
  write(writes: Writes, revision: number): Promise<boolean> {
    return this.#use(async (connection) => {
      const transaction = connection.transaction(STORES, 'readwrite');
      const meta = transaction.objectStore('meta');
      if ((await resultOf(meta.get('revision'))) !== revision) return false;
      try {
        meta.put(revision + 1, 'revision');
        for (const name of DATA_STORES) {
          const store = transaction.objectStore(name);
          if (writes.replacesAll) store.clear();
          for (const [key, value] of writes.stores[name]) {
            if (value === DELETED) store.delete(key);
            else store.put(value, key);
          }
        }
        // Without this, the browser commits only after it has reported each write's success to the page.
        transaction.commit();
      } catch (error) {
        transaction.abort();
        throw error;
      }
      return new Promise<boolean>((resolve, reject) => {
        transaction.oncomplete = () => resolve(true);
        transaction.onabort = () => reject(transaction.error);
      });
    });
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  get #title(): string {
    return `The saved workspace "${this.#name}"`;
  }

  /** WebKit closes the connections of background tabs, so work that fails on an old one is tried on a new one. */
  async #use<Result>(work: (connection: IDBDatabase) => Promise<Result>): Promise<Result> {
    try {
      if (this.#connection) return await work(this.#connection);
    } catch (error) {
      if (error instanceof DOMException && error.name === 'QuotaExceededError') throw error;
      this.close();
    }
    return work(await this.#open());
  }

  async #open(): Promise<IDBDatabase> {
    const connection = await connect(`tabshell:${this.#name}`);
    connection.onversionchange = () => {
      this.close();
      this.#onRemoved();
    };
    try {
      const has = (store: string): boolean => connection.objectStoreNames.contains(store);
      const format = has('meta') && (await resultOf(connection.transaction('meta').objectStore('meta').get('format')));
      checkVersion(this.#title, format, FORMAT_VERSION);
      if (!STORES.every(has)) throw damaged(this.#title, 'a part of it is missing');
    } catch (error) {
      connection.close();
      throw error;
    }
    this.#connection = connection;
    return connection;
  }
}
