// Makes node_modules match a tree.
import { dirName, relativePath } from '../../../fs/paths.ts';
import { CommandError, createPipe, Input, type Process, type Task } from '../../../kernel/index.ts';
import { SIGKILL } from '../../../kernel/signals.ts';
import { readLock } from './lock.ts';
import { manifestIn, type Package, programsOf } from './package.ts';
import { runOne } from './scripts.ts';
import { type PackageSources, webAssemblyBuildOf } from './sources.ts';
import { unpack } from './tarball.ts';
import type { Transaction } from './transaction.ts';
import {
  type DependencyEdge,
  INSTALL_EVENTS,
  isOwn,
  type LockEntry,
  levelsOf,
  NAPI_SUFFIXES,
  nameAt,
  type PackageTree,
  slotOf,
} from './tree.ts';

export interface InstallerOptions {
  /** The kinds of dependency to leave out. */
  readonly omitted: readonly string[];
  readonly ignoreScripts: boolean;
  readonly silent: boolean;
}

export type InstallCounts = Record<'added' | 'removed' | 'changed', number>;

/** The file that records what is installed. The real npm writes it too. */
export const RECORD = 'node_modules/.package-lock.json';
/** An install script that only looks for a package's native part, and is therefore skipped. */
const FETCHES_NATIVE = /^napi-postinstall /;
const BUILDS_NATIVE = /\b(node-gyp|node-pre-gyp|prebuild-install|cmake-js)\b/;

function permits(list: readonly string[] | undefined, own: string): boolean {
  const given = [list ?? []].flat();
  return (
    !given.includes(`!${own}`) &&
    (given.every((name) => name[0] === '!') || given.includes(own) || given.includes('any'))
  );
}

/** Whether a package's `os` and `cpu` allow it here. No native code runs in a sandbox, so the processor is `wasm32`. */
const runsHere = ({ os, cpu }: LockEntry): boolean => permits(os, 'linux') && permits(cpu, 'wasm32');

/**
 * Runs a script, and gives its status and output. The script is killed if npm is, so that it writes nothing after an
 * undo.
 */
function* runQuietly(proc: Process, found: Package, event: string, script: string): Task<[number, string]> {
  const { reader, writer } = createPipe();
  const output = new Input(proc, proc.adopt(reader), '-');
  const child = proc.fork((own) => runOne(own, found, event, script, [], true), {
    stdout: writer,
    stderr: writer,
    newGroup: true,
  });
  try {
    const text = yield* output.readAllText();
    return [yield* proc.wait(child), text];
  } finally {
    if (child.status === undefined) proc.kernel.signal(-child.pid, SIGKILL);
    output.close();
  }
}

/**
 * An entry for `RECORD`. It names the WebAssembly build in use, so that a native package from the real npm gets
 * replaced.
 */
const recordOf = (location: string, entry: LockEntry): LockEntry => ({
  ...entry,
  webAssemblyBuild: webAssemblyBuildOf(entry.name ?? nameAt(location), entry),
});

export class Installer {
  readonly #proc: Process;
  readonly #tree: PackageTree;
  readonly #sources: PackageSources;
  readonly #changes: Transaction;
  readonly #options: InstallerOptions;

  constructor(
    proc: Process,
    tree: PackageTree,
    sources: PackageSources,
    changes: Transaction,
    options: InstallerOptions,
  ) {
    this.#proc = proc;
    this.#tree = tree;
    this.#sources = sources;
    this.#changes = changes;
    this.#options = options;
  }

  *install(packages: Readonly<Record<string, LockEntry>>): Task<InstallCounts> {
    const [{ fs }, tree] = [this.#proc, this.#tree];
    const installed = readLock(fs, tree.pathOf(RECORD));
    const wanted = [...tree.reach((edge, target) => this.#isWanted(edge, target))].filter(
      (location) => !isOwn(location),
    );
    const stale = new Set<string>();
    for (const location of wanted.toSorted()) {
      const [old, entry] = [installed.get(location), recordOf(location, packages[location])];
      const isSame = (['version', 'resolved', 'integrity', 'webAssemblyBuild'] as const).every(
        (field) => old?.[field] === entry[field],
      );
      if (!isSame || stale.has(levelsOf(location)[1]) || !fs.find(`${tree.pathOf(location)}/package.json`))
        stale.add(location);
    }
    const gone = [...installed.keys()].filter(
      (location) => !isOwn(location) && !wanted.includes(location) && this.#isInside(location),
    );
    const tarballs = yield* this.#download([...stale]);
    for (const warning of this.#sources.warnings) this.#proc.warn(`warn ${warning}`);
    for (const location of gone.sort()) this.#changes.clear(tree.pathOf(location));
    for (const location of stale) yield* this.#put(location, tarballs.get(location));
    this.#linkPrograms(wanted, gone);
    this.#warnOfNativeParts([...stale]);
    for (const location of wanted.toReversed()) if (stale.has(location)) yield* this.#build(location);
    const record = {
      lockfileVersion: 3,
      requires: true,
      packages: Object.fromEntries(wanted.sort().map((location) => [location, recordOf(location, packages[location])])),
    };
    if (wanted.length + gone.length > 0)
      this.#changes.writeFile(tree.pathOf(RECORD), `${JSON.stringify(record, null, 2)}\n`);
    const changed = [...stale].filter((location) => installed.has(location)).length;
    return { added: stale.size - changed, removed: gone.length, changed };
  }

  /**
   * Whether a location stays inside the project. Anyone may have written `RECORD`, so its locations are not trusted.
   */
  #isInside(location: string): boolean {
    return !location.split('/').includes('..') && !location.startsWith('/');
  }

  #isWanted({ kind, name }: DependencyEdge, target: string): boolean {
    const entry = this.#tree.entries.get(target) as LockEntry;
    if (this.#options.omitted.includes(kind)) return false;
    if (runsHere(entry) || kind === 'optional') return runsHere(entry);
    throw new CommandError(
      `${name}@${entry.version} is native code (for ${[entry.os, entry.cpu].filter(Boolean).join(' on ')}), which cannot run in a sandbox`,
    );
  }

  #showProgress(text: string): void {
    if (this.#proc.fds.find(2)?.terminal && !this.#options.silent) this.#proc.printError(`\r\x1b[K${text}`);
  }

  /** Nothing on disk changes before every tarball is here and has the right digest. */
  *#download(locations: readonly string[]): Task<Map<string, Uint8Array>> {
    const downloads = locations.flatMap((location) => {
      const entry = this.#tree.entries.get(location) as LockEntry;
      if (entry.link || entry.inBundle) return [];
      const download = this.#sources.tarballOf(entry.name ?? nameAt(location), entry);
      // The loop below stops at the first failure, so later failures must not become unhandled rejections.
      download.catch(() => {});
      return [[location, download] as const];
    });
    const tarballs = new Map<string, Uint8Array>();
    try {
      for (const [location, download] of downloads) {
        this.#showProgress(`fetching ${tarballs.size + 1} of ${downloads.length}: ${nameAt(location)}`);
        const bytes = yield* this.#proc.await(download);
        this.#proc.reserve(bytes.length);
        tarballs.set(location, bytes);
      }
    } finally {
      this.#showProgress('');
    }
    return tarballs;
  }

  *#put(location: string, tarball: Uint8Array | undefined): Task {
    const [proc, tree, folder] = [this.#proc, this.#tree, this.#tree.pathOf(location)];
    if (tree.entries.get(location)?.inBundle) return;
    this.#showProgress(`unpacking ${nameAt(location)}`);
    const files = tarball && (yield* unpack(proc, tarball, nameAt(location)));
    this.#changes.makeRoom(folder);
    if (!files) proc.fs.symlink(relativePath(dirName(folder), tree.pathOf(tree.targetOf(location))), folder);
    let lastDirectory: string | undefined;
    for (const { path, bytes, isExecutable } of files ?? []) {
      const directory = dirName(`${folder}/${path}`);
      if (directory !== lastDirectory) proc.fs.mkdirAll(directory);
      lastDirectory = directory;
      proc.fs.writeFile(`${folder}/${path}`, bytes, isExecutable ? 0o777 : 0o666);
      if (proc.due()) yield;
    }
    this.#showProgress('');
  }

  /** Where two packages have a program of one name, the one nearer the root keeps it. */
  #linkPrograms(wanted: readonly string[], gone: readonly string[]): void {
    const [{ fs }, tree] = [this.#proc, this.#tree];
    const binOf = (location: string): string => tree.pathOf(slotOf(levelsOf(location)[1], '.bin'));
    const links = new Map<string, string>();
    for (const location of wanted.toReversed()) {
      const folder = tree.pathOf(location);
      for (const [name, path] of Object.entries(programsOf(manifestIn(fs, folder) ?? {})))
        if (fs.find(`${folder}/${path}`)?.type === 'file') links.set(`${binOf(location)}/${name}`, `${folder}/${path}`);
    }
    for (const bin of new Set([...wanted, ...gone].map(binOf))) {
      for (const name of fs.isDirectory(bin) ? fs.readdir(bin) : [])
        if (!fs.find(`${bin}/${name}`)) this.#changes.clear(`${bin}/${name}`);
    }
    for (const [link, file] of links) {
      const target = relativePath(dirName(link), file);
      if ((fs.stat(file).mode & 0o100) === 0) fs.chmod(file, 0o755);
      if (fs.find(link, false)?.type === 'symlink' && fs.readlink(link) === target) continue;
      this.#changes.makeRoom(link);
      fs.symlink(target, link);
    }
  }

  #warnOfNativeParts(locations: readonly string[]): void {
    const tree = this.#tree;
    for (const location of this.#options.silent ? [] : locations) {
      const entry = tree.entries.get(location) as LockEntry;
      const parts: LockEntry[] = Object.keys(entry.optionalDependencies ?? {}).map(
        (name) => tree.entries.get(tree.find(location, name) ?? '\0') ?? {},
      );
      const hasBuild = this.#tree
        .edgesOf(location)
        .some(({ name }) => name.endsWith(NAPI_SUFFIXES.webAssembly) && tree.find(location, name));
      const isNative = !hasBuild && parts.some(({ os, cpu }) => cpu && permits(os, 'linux'));
      if (isNative && !webAssemblyBuildOf(nameAt(location), entry))
        this.#proc.warn(`warn ${nameAt(location)}@${entry.version} has a native part, which cannot run in a sandbox`);
    }
  }

  /** Runs a package's install scripts. What they print is shown only if one fails. */
  *#build(location: string): Task {
    const [proc, directory] = [this.#proc, this.#tree.pathOf(this.#tree.targetOf(location))];
    const found: Package = { directory, manifest: manifestIn(proc.fs, directory) ?? {} };
    const { scripts = {}, version } = found.manifest;
    const events = this.#options.ignoreScripts
      ? []
      : [...INSTALL_EVENTS, ...(isOwn(this.#tree.targetOf(location)) ? ['prepare'] : [])];
    const install =
      scripts.install ?? scripts.preinstall ?? (proc.fs.find(`${directory}/binding.gyp`) ? 'node-gyp' : '');
    if (events.length > 0 && BUILDS_NATIVE.test(install)) {
      const message = `${nameAt(location)}@${version} is a native addon, which cannot run in a sandbox`;
      if (this.#tree.reach(({ kind }) => kind !== 'optional').has(location))
        throw new CommandError(`${message}. Look for a JavaScript or WebAssembly package in its place.`);
      return proc.warn(`warn ${message}`);
    }
    for (const event of events.filter((name) => scripts[name] && !FETCHES_NATIVE.test(scripts[name]))) {
      const [status, text] = yield* runQuietly(proc, found, event, scripts[event]);
      if (status !== 0)
        throw new CommandError(
          `the ${event} script of ${nameAt(location)}@${version} failed: ${scripts[event]}\n${text.trimEnd()}`,
          status,
        );
    }
  }
}
