// `npm install`, `ci`, `uninstall` and `update`. Each is all or nothing.
import { baseName, joinPath, relativePath, upwardsFrom } from '../../../fs/paths.ts';
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import { type InstallCounts, Installer, RECORD } from './installer.ts';
import { lockOf, readLock, sortedByName } from './lock.ts';
import type { NpmOptions } from './options.ts';
import {
  DEPENDENCY_FIELDS,
  type DependencyField,
  findPackage,
  formatLike,
  manifestIn,
  type Package,
  type PackageManifest,
  type TextByName,
} from './package.ts';
import { Registry, readSettings } from './registry.ts';
import { Resolver } from './resolver.ts';
import { runEvents } from './scripts.ts';
import { PackageSources } from './sources.ts';
import { checkName, parseSpec, splitArgument } from './spec.ts';
import { Transaction } from './transaction.ts';
import { entryOf, INSTALL_EVENTS, isOwn, type LockEntry, nameAt, PackageTree, slotOf } from './tree.ts';
import { choosePackages, findProject, type Project } from './workspaces.ts';

export type InstallAction = 'install' | 'ci' | 'uninstall' | 'update';

const OWN_EVENTS = [...INSTALL_EVENTS, 'prepublish', 'preprepare', 'prepare', 'postprepare'];

function overridesOf({ overrides = {}, dependencies, devDependencies }: PackageManifest): TextByName {
  const own = { ...dependencies, ...devDependencies };
  const pairs = Object.entries(overrides as object).map(([name, spec]) => {
    if (typeof spec !== 'string' || name.lastIndexOf('@') > 0)
      throw new CommandError(`the override of ${name} is not supported: only "NAME": "VERSION" is`);
    return [name, spec[0] === '$' ? own[spec.slice(1)] : spec];
  });
  return Object.fromEntries(pairs);
}

function withDependency(
  manifest: PackageManifest,
  name: string,
  place?: readonly [DependencyField, string],
): PackageManifest {
  const edited: Record<string, unknown> = { ...manifest };
  for (const field of DEPENDENCY_FIELDS) {
    const { [name]: old, ...others } = manifest[field] ?? {};
    // A library often has its peers as dev dependencies too.
    const isKept = old === undefined || (field === 'peerDependencies' && place?.[0] === 'devDependencies');
    if (field === place?.[0]) edited[field] = sortedByName({ ...others, [name]: place[1] });
    else if (!isKept) edited[field] = Object.keys(others).length > 0 ? others : undefined;
  }
  return edited;
}

function describeCounts(counts: InstallCounts): string {
  const parts = Object.entries(counts).flatMap(([verb, count]) =>
    count > 0 ? `${verb} ${count} package${count > 1 ? 's' : ''}` : [],
  );
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')}, and ${parts.at(-1)}` : (parts[0] ?? 'up to date');
}

class PackageChange {
  readonly #proc: Process;
  readonly #options: NpmOptions;
  readonly #project: Project;
  readonly #settings: Map<string, string>;
  readonly #tree: PackageTree;
  readonly #registry: Registry;
  readonly #sources: PackageSources;
  readonly #lockPath: string;
  /** By directory: the package.json files that the command changes. */
  readonly #edited = new Map<string, PackageManifest>();

  constructor(proc: Process, project: Project, options: NpmOptions) {
    const { directory } = project.root;
    const shrinkwrap = joinPath(directory, 'npm-shrinkwrap.json');
    this.#proc = proc;
    this.#options = options;
    this.#project = project;
    this.#settings = readSettings(proc, directory);
    if (options.registry) this.#settings.set('registry', options.registry);
    this.#tree = new PackageTree(directory);
    this.#registry = new Registry(proc, this.#settings);
    this.#sources = new PackageSources(proc, this.#tree, this.#registry);
    this.#lockPath = proc.fs.find(shrinkwrap) ? shrinkwrap : joinPath(directory, 'package-lock.json');
  }

  *run(action: InstallAction, args: readonly string[]): Task<InstallCounts | undefined> {
    const [proc, tree, options] = [this.#proc, this.#tree, this.#options];
    const changes = new Transaction(proc.fs, tree.directory);
    const resolver = new Resolver(proc, tree, this.#sources, options.force);
    try {
      this.#load(action);
      if (action === 'update') this.#unlock(args);
      for (const chosen of choosePackages(proc.fs, this.#project, options)) {
        if (action === 'install') for (const argument of args) yield* this.#add(chosen, argument);
        if (action === 'uninstall') for (const name of args) this.#edit(chosen, name);
      }
      if (action === 'ci') this.#checkLock(resolver);
      else yield* resolver.resolve();
      tree.prune();
      const lock = lockOf(tree);
      if (!options.packageLockOnly) yield* this.#addWebAssemblyBuilds(resolver);
      if (action === 'ci') changes.clear(tree.pathOf('node_modules'));
      const counts = options.packageLockOnly
        ? undefined
        : yield* this.#installer(changes).install(lockOf(tree).packages);
      if (action !== 'ci' && !options.noSave) this.#save(changes, lock);
      changes.keep();
      return counts;
    } finally {
      this.#registry.close();
      changes.end();
    }
  }

  isSet(flag: boolean, setting: string): boolean {
    return flag || this.#settings.get(setting) === 'true';
  }

  /**
   * Adds the WebAssembly builds of napi-rs packages. No lock file lists them, so installed ones are kept at their
   * versions.
   */
  *#addWebAssemblyBuilds(resolver: Resolver): Task {
    const tree = this.#tree;
    for (const [location, entry] of readLock(this.#proc.fs, tree.pathOf(RECORD)))
      if (!tree.entries.has(location)) tree.entries.set(location, entry);
    tree.addsWebAssembly = true;
    yield* resolver.resolve();
  }

  #installer(changes: Transaction): Installer {
    const { omit, include, production, silent, ignoreScripts } = this.#options;
    const skipsDev = production || this.#proc.env.get('NODE_ENV') === 'production';
    const omitted = [...omit, ...(skipsDev ? ['dev'] : [])].filter((kind) => !(include as string[]).includes(kind));
    const options = { omitted, silent, ignoreScripts: this.isSet(ignoreScripts, 'ignore-scripts') };
    return new Installer(this.#proc, this.#tree, this.#sources, changes, options);
  }

  /** Starts from the lock file, or else from what is installed, with the project's own packages as they are now. */
  #load(action: InstallAction): void {
    const [{ fs }, tree, { root, workspaces }] = [this.#proc, this.#tree, this.#project];
    const hasLock = fs.find(this.#lockPath) !== undefined;
    if (action === 'ci' && !hasLock)
      throw new CommandError('npm ci can only install with an existing package-lock.json. Run npm install first.');
    for (const [location, entry] of readLock(fs, hasLock ? this.#lockPath : tree.pathOf(RECORD)))
      tree.entries.set(location, entry);
    const linked = [...tree.entries].filter(([, { link }]) => link);
    for (const [location, { resolved = '' }] of linked) {
      const manifest = manifestIn(fs, tree.pathOf(resolved));
      if (manifest && isOwn(resolved)) tree.entries.set(resolved, entryOf(manifest));
      else tree.entries.delete(location);
    }
    for (const own of [root, ...workspaces]) this.#enter(own.directory, own.manifest);
    tree.workspaces = Object.fromEntries(
      workspaces.map(({ directory, manifest }) => [checkName(manifest.name ?? baseName(directory)), directory]),
    );
    tree.overrides = overridesOf(root.manifest);
    tree.ignoresPeers = this.isSet(this.#options.legacyPeerDeps, 'legacy-peer-deps');
  }

  #enter(directory: string, manifest: PackageManifest): void {
    const { workspaces } = manifest;
    this.#tree.entries.set(this.#tree.locate('', directory), {
      ...entryOf(manifest),
      ...(workspaces && { workspaces }),
    });
  }

  #unlock(names: readonly string[]): void {
    for (const location of [...this.#tree.entries.keys()])
      if (!isOwn(location) && (names.length === 0 || names.includes(nameAt(location)))) this.#tree.remove(location);
  }

  #checkLock(resolver: Resolver): void {
    const unmet = [...this.#tree.reach()]
      .flatMap((from) => resolver.unmetEdgesOf(from))
      .filter(({ kind }) => kind === 'prod' || kind === 'dev');
    if (unmet.length === 0) return;
    const list = unmet.map(({ name, spec }) => `\n  ${name}@${spec}`).join('');
    throw new CommandError(
      `package.json and package-lock.json are not in sync. Run npm install first. The lock file lacks:${list}`,
    );
  }

  #edit({ directory, manifest }: Package, name: string, place?: readonly [DependencyField, string]): void {
    const edited = withDependency(this.#edited.get(directory) ?? manifest, name, place);
    this.#edited.set(directory, edited);
    this.#enter(directory, edited);
  }

  /** Puts the package that an argument names into the tree and into package.json. */
  *#add(chosen: Package, argument: string): Task {
    const [tree, { saveDev, saveOptional, savePeer, saveProd, saveExact }] = [this.#tree, this.#options];
    const [givenName, given] = splitArgument(argument);
    const oldField = DEPENDENCY_FIELDS.find((field) => givenName && chosen.manifest[field]?.[givenName] !== undefined);
    const isWorkspace = givenName !== undefined && Object.hasOwn(tree.workspaces, givenName);
    const text = isWorkspace
      ? tree.workspaces[givenName]
      : given || (oldField && chosen.manifest[oldField]?.[givenName as string]) || '';
    const entry = yield* this.#sources.describe({
      from: tree.locate('', this.#proc.fs.getcwd()),
      name: givenName ?? '',
      spec: text,
    });
    const described = entry.link ? tree.entries.get(entry.resolved as string) : entry;
    const name = checkName(givenName ?? described?.name ?? baseName(entry.resolved ?? ''));
    const spec = parseSpec(name, text);
    const range = `${this.isSet(saveExact, 'save-exact') ? '' : '^'}${described?.version}`;
    let saved = text;
    if (isWorkspace) saved = described?.version ? range : '*';
    else if ('path' in spec)
      saved = `file:${relativePath(chosen.directory, tree.pathOf((entry.resolved as string).replace(/^file:/, '')))}`;
    else if (spec.kind === 'registry') {
      const alias = spec.name === name ? '' : `npm:${spec.name}@`;
      const keepsRange = /^[~<]/.test(spec.wanted) && !saveExact;
      saved = alias + (keepsRange ? spec.wanted : range);
    }
    const flagged = DEPENDENCY_FIELDS.find((_, index) => [saveProd, saveDev, saveOptional, savePeer][index]);
    this.#edit(chosen, name, [flagged ?? oldField ?? 'dependencies', saved]);
    if (!isWorkspace) this.#place(chosen, name, entry);
  }

  /** Puts a package that the user has named where `chosen` finds it: at the root if that place is free. */
  #place(chosen: Package, name: string, entry: LockEntry): void {
    const tree = this.#tree;
    const from = tree.locate('', chosen.directory);
    const found = tree.find(from, name);
    const present = found === undefined ? undefined : tree.entries.get(found);
    if (present && (['version', 'resolved', 'integrity'] as const).every((field) => present[field] === entry[field]))
      return;
    const isFreeAtRoot = found === undefined && !tree.edgesOf('').some((edge) => edge.name === name);
    const slot = slotOf(isFreeAtRoot ? '' : from, name);
    tree.remove(slot);
    tree.entries.set(slot, entry);
  }

  #save(changes: Transaction, lock: object): void {
    const { fs } = this.#proc;
    for (const [directory, manifest] of this.#edited) {
      const path = joinPath(directory, 'package.json');
      changes.writeFile(path, formatLike(fs, path, manifest));
    }
    if (this.#options.noPackageLock || this.#settings.get('package-lock') === 'false') return;
    changes.writeFile(this.#lockPath, formatLike(fs, this.#lockPath, lock));
  }
}

/** As in npm, installing a package where there is no package.json starts one. */
function projectFor({ fs }: Process, mayBeNew: boolean, directory?: string): Project {
  const cwd = fs.getcwd();
  const isNew = mayBeNew && !upwardsFrom(cwd).some((above) => fs.find(joinPath(above, 'package.json')));
  if (directory === undefined && !isNew) return findProject(fs, findPackage(fs));
  const root = { directory: directory ?? cwd, manifest: manifestIn(fs, directory ?? cwd) ?? {} };
  return { root, workspaces: [], current: root };
}

/** Runs an install action. `directory`, if given, is the project's root, and no package.json above it is looked for. */
export function* changePackages(
  proc: Process,
  action: InstallAction,
  args: readonly string[],
  options: NpmOptions,
  directory?: string,
): Task {
  const startedAt = performance.now();
  const project = projectFor(proc, args.length > 0, directory);
  const change = new PackageChange(proc, project, options);
  const counts = yield* change.run(action, args);
  if (counts && args.length === 0 && (action === 'install' || action === 'ci'))
    yield* runEvents(proc, project.root, OWN_EVENTS, {
      ...options,
      ignoreScripts: change.isSet(options.ignoreScripts, 'ignore-scripts'),
    });
  const ms = Math.round(performance.now() - startedAt);
  const summary = describeCounts(counts ?? { added: 0, removed: 0, changed: 0 });
  if (!options.silent) proc.stdout.print(`\n${summary} in ${ms < 1000 ? `${ms}ms` : `${Math.round(ms / 1000)}s`}\n`);
}
