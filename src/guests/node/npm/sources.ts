// Where packages come from: a registry, a tarball or a folder.
import { hexToBytes } from '@noble/hashes/utils.js';
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { manifestIn, parseManifest } from './package.ts';
import type { Registry, Release } from './registry.ts';
import { parseSpec } from './spec.ts';
import { checkIntegrity, integrityOf, toBase64, unpack } from './tarball.ts';
import { type DependencyEdge, entryOf, type LockEntry, type PackageTree } from './tree.ts';

const PUBLISHED_FIELDS = ['dependencies', 'optionalDependencies', 'peerDependencies'] as const;

/** Packages with a native part whose makers publish the same release for WebAssembly. That is installed in their place. */
const WEBASSEMBLY_BUILDS = new Map(
  Object.entries({ esbuild: 'esbuild-wasm', rollup: '@rollup/wasm-node', lightningcss: 'lightningcss-wasm' }),
);

export const webAssemblyBuildOf = (name: string, { optionalDependencies = {} }: LockEntry): string | undefined =>
  Object.keys(optionalDependencies).some((other) => other.includes('linux')) ? WEBASSEMBLY_BUILDS.get(name) : undefined;

function entryOfRelease(release: Release): LockEntry {
  const { tarball, shasum, integrity = shasum && `sha1-${toBase64(hexToBytes(shasum))}` } = release.dist;
  return { ...entryOf(release, PUBLISHED_FIELDS), resolved: tarball, integrity };
}

export class PackageSources {
  /** Warnings to print once the downloads are done. */
  readonly warnings: string[] = [];
  readonly #proc: Process;
  readonly #tree: PackageTree;
  readonly #registry: Registry;
  readonly #tarballs = new Map<string, Promise<Uint8Array>>();

  constructor(proc: Process, tree: PackageTree, registry: Registry) {
    this.#proc = proc;
    this.#tree = tree;
    this.#registry = registry;
  }

  /** Starts fetching what `describe` will need. */
  expect({ name, spec: text }: DependencyEdge): void {
    const spec = parseSpec(name, text);
    if (spec.kind === 'registry') void this.#registry.packument(spec.name);
  }

  /** The package that a dependency asks for. For a folder that is a link, and the tree gains the folder's own entry. */
  *describe({ from, name, spec: text }: Pick<DependencyEdge, 'from' | 'name' | 'spec'>): Task<LockEntry> {
    const [proc, tree, spec] = [this.#proc, this.#tree, parseSpec(name, text)];
    if (spec.kind === 'registry') return entryOfRelease(yield* proc.await(this.#registry.pick(spec.name, spec.wanted)));
    if (spec.kind === 'unsupported')
      throw new CommandError(
        `cannot install ${spec.url}: packages come from a registry, a tarball or a folder, not from git`,
      );
    if (spec.kind === 'folder') {
      const location = tree.locate(from, spec.path);
      const manifest = manifestIn(proc.fs, tree.pathOf(location));
      if (!manifest) throw new CommandError(`cannot install ${spec.path}: it has no package.json`, 254);
      if (!tree.entries.has(location)) tree.entries.set(location, entryOf(manifest));
      return { resolved: location, link: true };
    }
    const resolved = 'url' in spec ? spec.url : `file:${tree.locate(from, spec.path)}`;
    const bytes = yield* proc.await(this.#fetch(resolved));
    const manifest = (yield* unpack(proc, bytes, text)).find(({ path }) => path === 'package.json');
    if (!manifest) throw new CommandError(`cannot install ${text}: it has no package.json`, 254);
    const integrity = yield* proc.await(integrityOf(bytes));
    return { ...entryOf(parseManifest(decode(manifest.bytes), text), PUBLISHED_FIELDS), resolved, integrity };
  }

  /** A package's tarball, checked against its integrity. */
  async tarballOf(name: string, entry: LockEntry): Promise<Uint8Array> {
    const { version = '' } = entry;
    const build = webAssemblyBuildOf(name, entry);
    if (build) return this.#tarballOfBuild(build, version);
    const bytes = await this.#fetch(this.#registry.tarballUrl(name, version, entry.resolved));
    await checkIntegrity(bytes, entry.integrity, `${name}@${version}`);
    return bytes;
  }

  /**
   * The tarball of a WebAssembly build. It may be published later than the native one, so an older release can stand
   * in.
   */
  async #tarballOfBuild(name: string, version: string): Promise<Uint8Array> {
    const { versions } = await this.#registry.packument(name);
    const release = await this.#registry.pick(
      name,
      Object.hasOwn(versions, version) ? version : `${Number.parseInt(version, 10)}.x <${version}`,
    );
    if (release.version !== version)
      this.warnings.push(`there is no ${name}@${version}, so ${release.version} stands in for the native package`);
    return this.tarballOf(name, { ...entryOfRelease(release), optionalDependencies: {} });
  }

  async #fetch(source: string): Promise<Uint8Array> {
    if (source.startsWith('file:')) {
      const path = this.#tree.pathOf(source.slice('file:'.length));
      if (!this.#proc.fs.find(path)) throw new CommandError(`cannot install ${path}: No such file or directory`, 254);
      return this.#proc.fs.readFile(path);
    }
    const download = this.#tarballs.get(source) ?? this.#registry.download(source);
    this.#tarballs.set(source, download);
    return download;
  }
}
