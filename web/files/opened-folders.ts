// Folders of the person's own computer that are mounted below /workspace.
import { State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';

type Access = { mode: 'read' | 'readwrite' };

/** The parts of the File System Access API that only Chromium has. */
interface FolderHandle extends FileSystemDirectoryHandle {
  queryPermission(access: Access): Promise<PermissionState>;
  requestPermission(access: Access): Promise<PermissionState>;
}
declare const showDirectoryPicker: (() => Promise<FolderHandle>) | undefined;

export interface OpenedFolder {
  readonly path: string;
  readonly handle: FolderHandle;
}

const STORAGE_KEY = 'opened-folders';

export const canOpenFolders = (): boolean => typeof showDirectoryPicker === 'function';

async function askFor({ handle }: OpenedFolder, mode: Access['mode']): Promise<void> {
  if ((await handle.requestPermission({ mode })) !== 'granted')
    throw new Error(`The browser was not allowed to ${mode === 'read' ? 'read' : 'write to'} ${handle.name}.`);
}

export class OpenedFolders {
  /** After a reload, a folder is in this list before the browser lets it be mounted again. */
  readonly all: State<readonly OpenedFolder[]>;
  readonly #workspace: Workspace;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.all = new State((workspace.sandbox.storage.get(STORAGE_KEY) ?? []) as readonly OpenedFolder[]);
  }

  isMounted({ path }: OpenedFolder): boolean {
    return this.#workspace.sandbox.mounts.includes(path);
  }

  /** Mounts those for which the browser has kept its permission. */
  async resume(): Promise<void> {
    for (const folder of this.all.value)
      if ((await folder.handle.queryPermission({ mode: 'read' })) === 'granted') await this.#mount(folder);
  }

  async pick(): Promise<void> {
    const handle = await showDirectoryPicker?.().catch((error: DOMException) => {
      if (error.name !== 'AbortError') throw error;
    });
    if (!handle) return;
    for (const known of this.all.value) if (await known.handle.isSameEntry(handle)) return this.reopen(known);
    const { fs, cwd } = this.#workspace.sandbox;
    const names = await fs.readdir(cwd);
    const isTaken = (name: string): boolean =>
      names.includes(name) || this.all.value.some(({ path }) => path === `${cwd}/${name}`);
    const wanted = handle.name.replace(/[/\\]/g, '') || 'folder';
    let name = wanted;
    for (let copy = 2; isTaken(name); copy++) name = `${wanted}-${copy}`;
    const folder = { path: `${cwd}/${name}`, handle };
    await this.#mount(folder);
    await this.#keep([...this.all.value, folder]);
  }

  async reopen(folder: OpenedFolder): Promise<void> {
    await askFor(folder, 'read');
    if (!this.isMounted(folder)) await this.#mount(folder);
  }

  /** Gives the paths that were changed on both sides. */
  async writeBack(folder: OpenedFolder, onConflict: 'leave' | 'setAside'): Promise<readonly string[]> {
    await askFor(folder, 'readwrite');
    return (await this.#workspace.sandbox.writeBack(folder.path, { onConflict })).conflicts;
  }

  /** The changed files of a folder that is not mounted stay, as ordinary files. */
  async close(folder: OpenedFolder, discard: boolean): Promise<void> {
    const { sandbox } = this.#workspace;
    if (this.isMounted(folder)) {
      await sandbox.unmount(folder.path, { discard });
      await sandbox.fs.rmdir(folder.path);
    }
    await this.#keep(this.all.value.filter((other) => other !== folder));
  }

  async #mount({ path, handle }: OpenedFolder): Promise<void> {
    const { sandbox, importProgress } = this.#workspace;
    importProgress.set({ text: `Opening ${handle.name}…` });
    await sandbox.mount(path, { source: handle }).finally(() => importProgress.set(undefined));
    this.all.set([...this.all.value]);
  }

  async #keep(folders: readonly OpenedFolder[]): Promise<void> {
    this.all.set(folders);
    await this.#workspace.sandbox.storage.set(STORAGE_KEY, folders);
  }
}
