import type { Files } from '../../../fs/files.ts';
import { ancestorsOf, dirName, joinPath } from '../../../fs/paths.ts';

/** Changes to files that are kept or undone as one. Call `end` in a `finally`. */
export class Transaction {
  readonly #fs: Files;
  /** A temporary folder that holds what has been replaced or removed. */
  readonly #undoFolder: string;
  readonly #undo: (() => void)[] = [];

  constructor(fs: Files, directory: string) {
    this.#fs = fs;
    this.#undoFolder = joinPath(directory, `.npm-undo-${crypto.getRandomValues(new Uint32Array(1))}`);
  }

  /** Moves aside whatever is at a path. Whatever is put there afterwards goes if the transaction is undone. */
  clear(path: string): void {
    const fs = this.#fs;
    const kept = fs.find(path, false) && `${this.#undoFolder}/${this.#undo.length}`;
    if (kept) {
      fs.mkdirAll(this.#undoFolder);
      fs.rename(path, kept);
    }
    this.#undo.push(() => {
      if (fs.find(path, false)) fs.removeAll(path);
      if (kept) fs.rename(kept, path);
    });
  }

  /** As `clear`, and makes the folders above the path. */
  makeRoom(path: string): void {
    const firstMissing = [...ancestorsOf(dirName(path)), dirName(path)].find((above) => !this.#fs.find(above));
    this.clear(firstMissing ?? path);
    this.#fs.mkdirAll(dirName(path));
  }

  /** A file that exists keeps its mode and its other names. */
  writeFile(path: string, text: string): void {
    const fs = this.#fs;
    const before = fs.find(path) && fs.readFile(path);
    if (before && fs.readText(path) === text) return;
    if (before) this.#undo.push(() => fs.writeFile(path, before));
    else this.makeRoom(path);
    fs.writeFile(path, text);
  }

  keep(): void {
    this.#undo.length = 0;
  }

  /** Undoes all that has not been kept. */
  end(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
    if (this.#fs.find(this.#undoFolder)) this.#fs.removeAll(this.#undoFolder);
  }
}
