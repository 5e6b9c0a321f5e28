// Fills a tree until every dependency is met. Each package goes as near the root as it can without breaking another.
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import type { PackageSources } from './sources.ts';
import { type DependencyEdge, isOwn, type LockEntry, levelsOf, type PackageTree, slotOf } from './tree.ts';

/** Replacing a package can unsettle others, so the tree is gone through until nothing changes. */
const MAX_ROUNDS = 20;
const MAX_DEPTH = 50;

const isPeer = ({ kind }: DependencyEdge): boolean => kind === 'peer' || kind === 'peerOptional';

export class Resolver {
  readonly #proc: Process;
  readonly #tree: PackageTree;
  readonly #sources: PackageSources;
  readonly #forces: boolean;
  /** The dependencies that cannot be met, and are not tried again. */
  readonly #givenUp = new Set<string>();

  /** With `forces`, a conflict with a peer dependency is only a warning. */
  constructor(proc: Process, tree: PackageTree, sources: PackageSources, forces: boolean) {
    this.#proc = proc;
    this.#tree = tree;
    this.#sources = sources;
    this.#forces = forces;
  }

  unmetEdgesOf(from: string): DependencyEdge[] {
    const tree = this.#tree;
    const bundled = isOwn(from) ? [] : (tree.entries.get(from)?.bundleDependencies ?? []);
    const isWanted = (edge: DependencyEdge): boolean =>
      edge.kind !== 'peerOptional' || tree.find(from, edge.name) !== undefined;
    return tree
      .edgesOf(from)
      .filter(
        (edge) =>
          !bundled.includes(edge.name) &&
          isWanted(edge) &&
          !tree.isMet(edge) &&
          !this.#givenUp.has(`${from} ${edge.name}`),
      );
  }

  *resolve(): Task {
    const tree = this.#tree;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const queue = new Set(['']);
      let hasChanged = false;
      tree.prune();
      for (const from of queue) {
        const unmet = this.unmetEdgesOf(from);
        for (const edge of unmet) this.#sources.expect(edge);
        for (const edge of unmet) if (tree.entries.has(from)) yield* this.#meet(edge);
        hasChanged ||= unmet.length > 0;
        for (const { name, kind } of tree.edgesOf(from)) {
          const found = tree.find(from, name);
          if (found !== undefined && kind !== 'peerOptional') queue.add(tree.targetOf(found));
        }
        if (this.#proc.due()) yield;
      }
      if (!hasChanged) return;
    }
    throw new CommandError('cannot resolve the dependencies: their requirements keep displacing one another');
  }

  *#meet(edge: DependencyEdge): Task {
    const tree = this.#tree;
    let entry: LockEntry;
    if (levelsOf(edge.from).length > MAX_DEPTH)
      throw new CommandError(`cannot resolve ${edge.name}: it nests without end`);
    try {
      entry = yield* this.#sources.describe(edge);
    } catch (error) {
      if (!(error instanceof CommandError) || (edge.kind !== 'optional' && edge.kind !== 'peerOptional')) throw error;
      this.#givenUp.add(`${edge.from} ${edge.name}`);
      return;
    }
    const level = this.#chooseLevel(edge, entry);
    if (level === undefined) return this.#conflict(edge);
    const slot = slotOf(level, edge.name);
    if (tree.entries.has(slot)) tree.remove(slot);
    tree.entries.set(slot, entry);
    for (const next of this.unmetEdgesOf(tree.targetOf(slot))) this.#sources.expect(next);
  }

  /**
   * Chooses whose node_modules gets a package. A peer dependency goes beside the package that needs it, never inside.
   */
  #chooseLevel(edge: DependencyEdge, entry: LockEntry): string | undefined {
    const isBeside = isPeer(edge) && !isOwn(edge.from);
    const levels = levelsOf(edge.from).slice(isBeside ? 1 : 0);
    let chosen = isBeside ? undefined : levels[0];
    for (const level of levels) {
      const isTaken = this.#tree.entries.has(slotOf(level, edge.name));
      const isSafe =
        level === chosen || (this.#suitsUsers(level, edge.name, entry) && (!chosen || this.#findsPeers(level, entry)));
      if (isSafe) chosen = level;
      if (!isSafe || isTaken) break;
    }
    return chosen;
  }

  /** Whether every package that would find this entry, if it were put at `level`, can use it. */
  #suitsUsers(level: string, name: string, entry: LockEntry): boolean {
    const tree = this.#tree;
    for (const [from, user] of tree.entries) {
      const mayUse =
        user.dependencies?.[name] ??
        user.peerDependencies?.[name] ??
        user.optionalDependencies?.[name] ??
        user.devDependencies?.[name];
      if (mayUse === undefined && from !== '') continue;
      const seen = levelsOf(from).find((one) => one === level || tree.entries.has(slotOf(one, name)));
      const edge = seen === level ? tree.edgesOf(from).find((one) => one.name === name) : undefined;
      if (edge && !tree.fits(entry, edge) && (from === level || isPeer(edge) || tree.isMet(edge))) return false;
    }
    return true;
  }

  #findsPeers(level: string, { peerDependencies = {} }: LockEntry): boolean {
    const tree = this.#tree;
    return Object.entries(tree.ignoresPeers ? {} : peerDependencies).every(
      ([name, spec]) => tree.find(level, name) === undefined || tree.isMet({ from: level, name, spec, kind: 'peer' }),
    );
  }

  /** As in npm, only a conflict among the project's own dependencies stops the install. */
  #conflict({ from, name, spec }: DependencyEdge): void {
    const tree = this.#tree;
    const [user, found] = [from, tree.targetOf(tree.find(from, name) ?? '')].map((location) =>
      tree.entries.get(location),
    );
    const message = `ERESOLVE: ${from.split('node_modules/').at(-1)}@${user?.version} needs the peer ${name}@"${spec}", but the project needs ${name}@${found?.version}`;
    const parent = levelsOf(from)[1];
    const isDirect = isOwn(parent) && tree.edgesOf(parent).some((edge) => tree.find(parent, edge.name) === from);
    if (isDirect && !this.#forces)
      throw new CommandError(`${message}. Fix that, or use --force or --legacy-peer-deps.`);
    // The user has not asked for those builds, and can do nothing about their peers.
    if (!tree.addsWebAssembly) this.#proc.warn(`warn ${message}`);
    this.#givenUp.add(`${from} ${name}`);
  }
}
