import type { Files } from '../../../fs/files.ts';
import { dirName } from '../../../fs/paths.ts';

/** A directory of git's own files, in which a missing file is no error and parents are made as needed. */
export class Folder {
  readonly fs: Files;
  readonly path: string;

  constructor(fs: Files, path: string) {
    this.fs = fs;
    this.path = path;
  }

  pathOf(name: string): string {
    return `${this.path}/${name}`;
  }

  has(name: string): boolean {
    return this.fs.find(this.pathOf(name)) !== undefined;
  }

  read(name: string): string | undefined {
    return readIfFile(this.fs, this.pathOf(name));
  }

  list(name: string): readonly string[] {
    return this.fs.isDirectory(this.pathOf(name)) ? this.fs.readdir(this.pathOf(name)) : [];
  }

  /** The files at any depth below a directory. */
  filesBelow(name: string): string[] {
    return this.list(name).flatMap((child) =>
      this.fs.isDirectory(this.pathOf(`${name}/${child}`)) ? this.filesBelow(`${name}/${child}`) : `${name}/${child}`,
    );
  }

  write(name: string, data: string | Uint8Array, mode?: number): void {
    const path = this.pathOf(name);
    this.fs.mkdirAll(dirName(path));
    this.fs.writeFile(path, data, mode);
  }

  append(name: string, text: string): void {
    this.fs.mkdirAll(dirName(this.pathOf(name)));
    this.fs.appendFile(this.pathOf(name), text);
  }

  remove(...names: string[]): void {
    for (const name of names) if (this.has(name)) this.fs.removeAll(this.pathOf(name));
  }
}

export const readIfFile = (fs: Files, path: string): string | undefined =>
  fs.find(path)?.type === 'file' ? fs.readText(path) : undefined;
