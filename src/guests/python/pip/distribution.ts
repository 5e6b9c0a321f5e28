import type { Files } from '../../../fs/files.ts';
import { dirName, isWithin, resolvePath } from '../../../fs/paths.ts';
import { sortTexts } from '../../../text/characters.ts';
import type { Environment } from '../environment.ts';
import { applies, normalize, parseRequirement, type Requirement } from './requirements.ts';

/** One version of a package, as its METADATA file describes it. */
export class Distribution {
  readonly #header: string;

  constructor(metadata: string) {
    [this.#header] = metadata.split(/\r?\n\r?\n/, 1);
  }

  get name(): string {
    return normalize(this.field('Name'));
  }

  get version(): string {
    return this.field('Version');
  }

  get label(): string {
    return `${this.field('Name')}-${this.version}`;
  }

  field(name: string): string {
    return this.#fields(name)[0] ?? '';
  }

  dependencies(extras: readonly string[] = []): Requirement[] {
    return this.#fields('Requires-Dist')
      .map(parseRequirement)
      .filter((requirement) => applies(requirement, extras));
  }

  #fields(name: string): string[] {
    return [...this.#header.matchAll(new RegExp(`^${name}:(.*)`, 'gim'))].map(([, value]) => value.trim());
  }
}

export class Installed extends Distribution {
  /** Its .dist-info directory. */
  readonly info: string;

  constructor(fs: Files, info: string) {
    super(fs.readText(`${info}/METADATA`));
    this.info = info;
  }

  /** The paths in its RECORD, relative to the packages' directory. */
  files(fs: Files): string[] {
    const lines = fs.readText(`${this.info}/RECORD`).matchAll(/^(?:"((?:[^"]|"")*)"|([^,\r\n]+))/gm);
    return [...lines].map(([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"'));
  }

  uninstall(fs: Files, { packages, scripts }: Environment): void {
    const directories = new Set<string>();
    for (const path of this.files(fs).map((file) => resolvePath(packages, file))) {
      if (!isWithin(packages, path) && !isWithin(dirName(scripts), path)) continue;
      if (fs.find(path, false)) fs.unlink(path);
      for (let above = dirName(path); above !== packages && isWithin(packages, above); above = dirName(above))
        directories.add(above);
    }
    for (const directory of sortTexts([...directories]).reverse()) {
      if (fs.isDirectory(directory) && fs.readdir(directory).every((name) => name === '__pycache__'))
        fs.removeAll(directory);
    }
  }
}

/** By name, in order. */
export function findInstalled(fs: Files, { packages }: Environment): Map<string, Installed> {
  const infos = fs.isDirectory(packages) ? fs.readdir(packages).filter((name) => name.endsWith('.dist-info')) : [];
  const found = infos
    .filter((name) => fs.find(`${packages}/${name}/METADATA`))
    .map((name) => new Installed(fs, `${packages}/${name}`));
  return new Map(found.sort((a, b) => (a.name < b.name ? -1 : 1)).map((installed) => [installed.name, installed]));
}
