import type { FileChange, FileStats, Sandbox } from 'tabshell';
import { messageOf, State } from '../common/state.ts';
import type { Choice } from '../common/workspace.ts';
import { downloadBytes } from './download.ts';
import { TextView } from './editor-view.ts';
import { type Conflict, conflictsOf, mergeTexts, resolve } from './merge.ts';
import { decodeFile, MAX_BYTES, type TextFile, withText } from './text-file.ts';

/** Counted from the first unsaved key, so that steady typing is saved too. */
const SAVE_AFTER_MS = 400;
/** How many new files are looked at to find where this one has moved. */
const MOVE_CANDIDATES = 200;

/** Why the file cannot be shown or saved, and what the person can do about it. */
export interface Trouble {
  readonly text: string;
  /** The lines of the file that clash with the person's edits. */
  readonly theirLines?: string;
  readonly choices: readonly Choice[];
}

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const theirLinesOf = (conflicts: readonly Conflict[]): string =>
  conflicts.map(({ theirs }) => theirs || '(lines removed)\n').join('⋮\n');

/**
 * An editor on one file. It saves as one types and follows changes from elsewhere. Each write names the bytes that it
 * replaces, so it never lands on a version that the editor has not shown.
 */
export class FileEditor {
  readonly element = Object.assign(document.createElement('div'), { className: 'editor' });
  /** The path changes when the file is moved. */
  readonly path: State<string>;
  readonly trouble = new State<Trouble | undefined>(undefined);
  readonly isDirty = new State(false);
  readonly #sandbox: Sandbox;
  readonly #stopWatching: () => void;
  #view: TextView | undefined;
  /** The version of the file that the text in the view is based on. */
  #base: TextFile | undefined;
  /** The file's status when it last held `#base`. */
  #baseStats: FileStats | undefined;
  #ino: number | undefined;
  /** Paths that have appeared since the file was last looked at. */
  #added: string[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #work = Promise.resolve();
  #isCheckQueued = false;
  #isClosed = false;

  constructor(sandbox: Sandbox, path: string) {
    this.#sandbox = sandbox;
    this.path = new State(path);
    // Any change may be this file's, through a link or a moved folder.
    this.#stopWatching = sandbox.on('change', (changes) => this.#noteChanges(changes));
    this.#noteChanges([]);
  }

  /** Settles when the text is saved, or `trouble` says why not. */
  save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#inTurn(async () => {
      // A write fails if the file has changed since `#catchUp`, and is then tried again on the new version.
      while ((await this.#catchUp()) && this.#hasEdits()) {
        if (await this.#write(this.#base?.bytes ?? null)) return;
      }
    });
  }

  /** Moves the focus into the text, once that has been read. */
  focus(): void {
    void this.#work.then(() => requestAnimationFrame(() => (this.#view ?? this.element.closest('section'))?.focus()));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#stopWatching();
    this.#view?.destroy();
  }

  #hasEdits(): boolean {
    return this.#view?.text !== this.#base?.text;
  }

  #noteEdit(): void {
    if (!this.isDirty.value) this.isDirty.set(true);
    this.#timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  #noteChanges(changes: readonly FileChange[]): void {
    for (const { kind, type, path } of changes) if (kind !== 'removed' && type === 'file') this.#added.push(path);
    if (this.#isCheckQueued) return;
    this.#isCheckQueued = true;
    void this.#inTurn(async () => {
      this.#isCheckQueued = false;
      if ((await this.#catchUp()) && this.#hasEdits()) this.#noteEdit();
    });
  }

  #inTurn(work: () => Promise<unknown>): Promise<void> {
    this.#work = this.#work
      .then(() => (this.#isClosed ? undefined : work()))
      .catch((error: unknown) => {
        const retry = { label: 'Try again', choose: () => void this.save() };
        this.#refuse(`This file could not be ${this.#hasEdits() ? 'saved' : 'read'}: ${messageOf(error)}.`, [retry]);
      })
      .then(() => this.isDirty.set(this.#hasEdits()));
    return this.#work;
  }

  /** Writes the view's text if the file holds `expected`, and tells whether it did. */
  async #write(expected: Uint8Array | null): Promise<boolean> {
    if (!this.#base || !this.#view) return true;
    const next = withText(this.#base, this.#view.text);
    const isWritten = await this.#sandbox.fs.compareAndWrite(this.path.value, expected, next.bytes);
    this.#baseStats = undefined;
    if (!isWritten) return false;
    this.#base = next;
    this.trouble.set(undefined);
    return true;
  }

  /** Brings the file's present version into the view. Gives false where the person must decide first. */
  async #catchUp(): Promise<boolean> {
    const stats = await this.#findFile();
    if (!stats) {
      const saveAgain = { label: 'Save it again', choose: () => void this.#inTurn(() => this.#recreate()) };
      return this.#refuse('This file has been removed.', this.#view ? [saveAgain] : []);
    }
    if (stats.ino !== this.#baseStats?.ino || stats.ctimeMs !== this.#baseStats.ctimeMs) {
      this.#baseStats = undefined;
      if (stats.size > Math.max(MAX_BYTES, this.#base?.bytes.length ?? 0))
        return this.#refuseContent('This file is too large for the editor.');
      const file = decodeFile(await this.#sandbox.fs.readFile(this.path.value));
      if (!file) return this.#refuseContent('This file is binary, or not UTF-8, so it cannot be edited here.');
      if (this.#isClosed || !this.#takeIn(file)) return false;
      this.#baseStats = stats;
      this.trouble.set(undefined);
    } else if (!this.#hasEdits()) this.trouble.set(undefined);
    return true;
  }

  /** Gives the file's status, after following it to a new name where it has been moved. */
  async #findFile(): Promise<FileStats | undefined> {
    const { fs } = this.#sandbox;
    const stats = await fs.stat(this.path.value).catch((error: Error & { code?: string }) => {
      if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
    });
    // The newest paths are kept, because the file may have been moved just after this `stat`.
    if (stats) {
      this.#ino = stats.ino;
      this.#added = this.#added.slice(-MOVE_CANDIDATES);
      return stats;
    }
    const isNamesake = (path: string): boolean => nameOf(path) === nameOf(this.path.value);
    const newestFirst = this.#added.splice(0).reverse();
    const likeliestFirst = [...newestFirst.filter(isNamesake), ...newestFirst.filter((path) => !isNamesake(path))];
    const candidates = likeliestFirst.slice(0, MOVE_CANDIDATES);
    const all = await Promise.all(candidates.map((path) => fs.stat(path).catch(() => undefined)));
    const index = all.findIndex((one) => one && one.ino === this.#ino);
    if (index >= 0) this.#setPath(candidates[index]);
    else this.#baseStats = undefined;
    return all[index];
  }

  #setPath(path: string): void {
    this.path.set(path);
    // Without its highlighting, the file can still be edited.
    this.#view?.setPath(path).catch(() => {});
  }

  async #recreate(): Promise<void> {
    const { value: path } = this.path;
    await this.#sandbox.fs.mkdir(`${path.slice(0, path.lastIndexOf('/'))}/`, { recursive: true });
    if (!(await this.#write(null))) await this.#catchUp();
  }

  /** Merges a version of the file with the view. Where they clash, it takes `choice` if that was made for these lines, or else asks. */
  #takeIn(file: TextFile, choice?: { sides: (keyof Conflict)[]; theirLines: string }): boolean {
    if (!this.#view || !this.#base) {
      const listeners = { onEdit: () => this.#noteEdit(), onSaveNow: () => void this.save() };
      this.#view = new TextView(this.element, file.text, listeners);
      this.#setPath(this.path.value);
    } else if (file.text !== this.#base.text) {
      const merged = mergeTexts(this.#base.text, this.#view.text, file.text);
      const theirLines = theirLinesOf(conflictsOf(merged));
      if (theirLines && theirLines !== choice?.theirLines) return this.#ask(file, theirLines);
      const { sides = [] } = choice ?? {};
      this.#view.replace(resolve(merged, ['mine']), { isUndoable: false });
      if (theirLines) this.#view.replace(resolve(merged, sides), { isUndoable: true });
    }
    this.#base = file;
    return true;
  }

  #ask(file: TextFile, theirLines: string): false {
    const base = this.#base;
    const option = (label: string, ...sides: (keyof Conflict)[]): Choice => ({
      label,
      choose: () => {
        void this.#inTurn(async () => base === this.#base && this.#takeIn(file, { sides, theirLines }));
        void this.save();
      },
    });
    this.trouble.set({
      text: 'Your edits are not saved, because the same lines were changed elsewhere. The file now has:',
      theirLines,
      choices: [option('Keep mine', 'mine'), option('Take theirs', 'theirs'), option('Keep both', 'theirs', 'mine')],
    });
    return false;
  }

  /** The file is no longer text that the editor can hold, so the old text goes unless it has edits. */
  #refuseContent(text: string): false {
    if (!this.#hasEdits()) this.#dropText();
    return this.#refuse(text, []);
  }

  #dropText(): void {
    const view = this.#view;
    this.#view = undefined;
    this.#base = undefined;
    this.#baseStats = undefined;
    view?.destroy();
  }

  #refuse(text: string, choices: readonly Choice[]): false {
    const download = (): void => {
      if (this.#base && this.#view) downloadBytes(withText(this.#base, this.#view.text).bytes, nameOf(this.path.value));
    };
    const drop = (): void => {
      void this.#inTurn(async () => this.#dropText());
      void this.save();
    };
    const forEdits = [
      { label: 'Download my text', choose: download },
      { label: 'Drop my edits', choose: drop },
    ];
    this.trouble.set(
      this.#hasEdits()
        ? { text: `${text} Your edits are not saved.`, choices: [...choices, ...forEdits] }
        : { text, choices },
    );
    return false;
  }
}
