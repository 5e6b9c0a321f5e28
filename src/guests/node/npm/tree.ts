// The packages of a project, in the form of package-lock.json's `packages`. A "location" is a package's folder relative
// to the root, such as `node_modules/a`; the root's is the empty string.
import satisfies from 'semver/functions/satisfies.js';
import { relativePath, resolvePath } from '../../../fs/paths.ts';
import {
  DEPENDENCY_FIELDS,
  type DependencyField,
  type PackageManifest,
  programsOf,
  type TextByName,
} from './package.ts';
import { checkName, parseSpec } from './spec.ts';

export interface LockEntry extends PackageManifest {
  readonly resolved?: string;
  readonly integrity?: string;
  /** Whether the entry is a symbolic link to the entry at `resolved`. */
  readonly link?: boolean;
  readonly inBundle?: boolean;
  readonly peerDependenciesMeta?: Readonly<Record<string, { readonly optional?: boolean }>>;
  readonly bundleDependencies?: readonly string[];
  readonly os?: readonly string[];
  readonly cpu?: readonly string[];
}

export interface DependencyEdge {
  /** The location of the package that declares the dependency. */
  readonly from: string;
  readonly name: string;
  readonly spec: string;
  readonly kind: 'prod' | 'dev' | 'optional' | 'peer' | 'peerOptional';
}

const KINDS = {
  peerDependencies: 'peer',
  dependencies: 'prod',
  optionalDependencies: 'optional',
  devDependencies: 'dev',
} as const;
const LOCKED_FIELDS = [
  'license',
  'deprecated',
  'engines',
  'funding',
  'os',
  'cpu',
  'libc',
  'peerDependenciesMeta',
  'hasInstallScript',
];
export const NAPI_SUFFIXES = { native: '-linux-x64-gnu', webAssembly: '-wasm32-wasi' };
export const INSTALL_EVENTS = ['preinstall', 'install', 'postinstall'];

/** Whether a location is the root, a workspace or a linked folder. Only their dev dependencies are installed. */
export const isOwn = (location: string): boolean => !/(^|\/)node_modules\//.test(location);

/** The location of the package `name` in the node_modules of `location`. */
export const slotOf = (location: string, name: string): string => `${location && `${location}/`}node_modules/${name}`;

export const nameAt = (location: string): string =>
  location.slice(location.lastIndexOf('node_modules/') + 'node_modules/'.length);

/** The packages whose `node_modules` a package sees, from its own upwards. */
export function levelsOf(location: string): string[] {
  if (!isOwn(location))
    return [location, ...levelsOf(location.slice(0, Math.max(0, location.lastIndexOf('node_modules/') - 1)))];
  return location === '' || location.startsWith('..') ? [location] : [location, ''];
}

const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);

/** What a lock file keeps of a package.json. */
export function entryOf(manifest: PackageManifest, fields: readonly DependencyField[] = DEPENDENCY_FIELDS): LockEntry {
  const { name, version, scripts = {}, optionalDependencies = {}, dependencies = {} } = manifest;
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  const kept = {
    name,
    version,
    ...Object.fromEntries([...LOCKED_FIELDS, ...fields].map((field) => [field, manifest[field]])),
    dependencies: Object.fromEntries(Object.entries(dependencies).filter(([one]) => !(one in optionalDependencies))),
    bundleDependencies: bundled === true ? Object.keys(dependencies) : bundled,
    bin: programsOf(manifest),
    ...(INSTALL_EVENTS.some((event) => scripts[event]) && { hasInstallScript: true }),
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => !isEmpty(value)));
}

export class PackageTree {
  readonly entries = new Map<string, LockEntry>();
  /** The root's `overrides`, and its workspaces as dependencies on their folders. */
  overrides: TextByName = {};
  workspaces: TextByName = {};
  ignoresPeers = false;
  /** Whether a package that is built with napi-rs also depends on its WebAssembly build. No lock file says so. */
  addsWebAssembly = false;
  readonly directory: string;

  constructor(directory: string) {
    this.directory = directory;
  }

  pathOf(location: string): string {
    return resolvePath(this.directory, location || '.');
  }

  /** A path that a package names, as a location. */
  locate(from: string, path: string): string {
    return relativePath(this.directory, resolvePath(this.pathOf(from), path)).replace(/^\.$/, '');
  }

  /** Where Node would find a package. */
  find(from: string, name: string): string | undefined {
    return levelsOf(from)
      .map((level) => slotOf(level, name))
      .find((slot) => this.entries.has(slot));
  }

  /** Follows a link. */
  targetOf(location: string): string {
    const { link, resolved = '' } = this.entries.get(location) ?? {};
    return link ? resolved : location;
  }

  edgesOf(from: string): DependencyEdge[] {
    const entry = this.entries.get(from);
    const edges = new Map<string, DependencyEdge>();
    // A folder outside the project keeps its own packages.
    if (!entry || from.startsWith('..')) return [];
    for (const [field, kind] of Object.entries(KINDS)) {
      if ((kind === 'dev' && !isOwn(from)) || (kind === 'peer' && this.ignoresPeers)) continue;
      for (const [name, given] of Object.entries(entry[field as DependencyField] ?? {})) {
        const spec = from !== '' && Object.hasOwn(this.overrides, name) ? this.overrides[name] : String(given);
        const isOptionalPeer = kind === 'peer' && entry.peerDependenciesMeta?.[name]?.optional;
        edges.set(name, { from, name: checkName(name), spec, kind: isOptionalPeer ? 'peerOptional' : kind });
      }
    }
    const native =
      this.addsWebAssembly &&
      Object.entries(entry.optionalDependencies ?? {}).find(([name]) => name.endsWith(NAPI_SUFFIXES.native));
    if (native) {
      const name = native[0].replace(NAPI_SUFFIXES.native, NAPI_SUFFIXES.webAssembly);
      edges.set(name, { from, name, spec: native[1], kind: 'optional' });
    }
    if (from === '')
      for (const [name, spec] of Object.entries(this.workspaces)) edges.set(name, { from, name, spec, kind: 'prod' });
    return [...edges.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Whether a package is what a dependency asks for. */
  fits(entry: LockEntry | undefined, { from, name, spec: text }: DependencyEdge): boolean {
    const spec = parseSpec(name, text);
    if (!entry) return false;
    if ('path' in spec)
      return entry.resolved === `${spec.kind === 'file' ? 'file:' : ''}${this.locate(from, spec.path)}`;
    if ('url' in spec) return entry.resolved === spec.url;
    const { name: own = name, version = '' } = (entry.link && this.entries.get(entry.resolved ?? '')) || entry;
    return own === spec.name && (spec.isTag || spec.wanted === '*' || satisfies(version, spec.wanted, true));
  }

  isMet(edge: DependencyEdge): boolean {
    return this.fits(this.entries.get(this.find(edge.from, edge.name) ?? '\0'), edge);
  }

  /** The locations that can be reached from the root along the dependencies that `follows` accepts, nearest first. */
  reach(follows: (edge: DependencyEdge, target: string) => boolean = () => true): Set<string> {
    const reached = new Set(['']);
    for (const from of reached) {
      for (const edge of this.edgesOf(from)) {
        const found = this.find(from, edge.name);
        if (found !== undefined && edge.kind !== 'peerOptional' && follows(edge, found))
          reached.add(found).add(this.targetOf(found));
      }
    }
    return reached;
  }

  /** Takes a package out, with those inside it. */
  remove(location: string): void {
    for (const other of this.entries.keys())
      if (other === location || other.startsWith(`${location}/`)) this.entries.delete(other);
  }

  prune(): void {
    const reached = this.reach();
    for (const location of this.entries.keys()) if (!reached.has(location)) this.entries.delete(location);
  }
}
