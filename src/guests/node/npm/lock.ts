// package-lock.json. It is written in version 3, and read in all.
import type { Files } from '../../../fs/files.ts';
import { baseName } from '../../../fs/paths.ts';
import { readManifest, type TextByName } from './package.ts';
import { splitArgument } from './spec.ts';
import { type DependencyEdge, isOwn, type LockEntry, nameAt, type PackageTree, slotOf } from './tree.ts';

interface OldEntry {
  readonly version: string;
  readonly resolved?: string;
  readonly integrity?: string;
  readonly bundled?: boolean;
  readonly requires?: TextByName;
  readonly dependencies?: Readonly<Record<string, OldEntry>>;
}

const FIRST_FIELDS = ['name', 'version', 'resolved', 'integrity', 'dependencies'];
const FLAGS = ['dev', 'optional', 'devOptional', 'peer', 'extraneous'];

function fromVersion1(location: string, { dependencies = {} }: Partial<OldEntry>): [string, LockEntry][] {
  return Object.entries(dependencies).flatMap(([name, old]): [string, LockEntry][] => {
    const { resolved, integrity, requires, bundled } = old;
    const [alias, version] = old.version.startsWith('npm:')
      ? splitArgument(old.version.slice('npm:'.length))
      : [undefined, old.version];
    const entry = { name: alias, version, resolved, integrity, dependencies: requires, inBundle: bundled };
    return [[slotOf(location, name), entry], ...fromVersion1(slotOf(location, name), old)];
  });
}

export function readLock(fs: Files, path: string): Map<string, LockEntry> {
  const lock = fs.find(path) ? readManifest(fs, path) : {};
  return new Map(lock.packages ? Object.entries(lock.packages) : fromVersion1('', lock as Partial<OldEntry>));
}

const byName = ([a]: [string, unknown], [b]: [string, unknown]): number => a.localeCompare(b, 'en');
const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const sortedByName = <Value>(values: Readonly<Record<string, Value>>): Record<string, Value> =>
  Object.fromEntries(Object.entries(values).sort(byName));

/** npm's order: plain values before objects, and a few names before the rest. */
function ordered(entry: LockEntry): LockEntry {
  const rank = ([name, value]: [string, unknown]): number =>
    (isObject(value) ? 100 : 0) + (FIRST_FIELDS.includes(name) ? FIRST_FIELDS.indexOf(name) : FIRST_FIELDS.length);
  const fields = Object.entries(entry).sort((a, b) => rank(a) - rank(b) || byName(a, b));
  return Object.fromEntries(
    fields.map(([name, value]) => [name, isObject(value) ? sortedByName({ ...value }) : value]),
  );
}

/** Gives a function that finds a package's flags `dev`, `optional`, `devOptional` and `peer`. */
function flagsIn(tree: PackageTree): (location: string) => object {
  const without = (...kinds: DependencyEdge['kind'][]): Set<string> => tree.reach(({ kind }) => !kinds.includes(kind));
  const [notDev, notOptional, neither, notPeer] = [
    without('dev'),
    without('optional'),
    without('dev', 'optional'),
    without('peer'),
  ];
  return (location) => {
    const [dev, optional] = [!notDev.has(location), !notOptional.has(location)];
    const flags = {
      dev,
      optional,
      devOptional: !dev && !optional && !neither.has(location),
      peer: !notPeer.has(location),
    };
    return Object.fromEntries(Object.entries(flags).filter(([, isSet]) => isSet));
  };
}

/** The name that a location implies, which the lock file therefore leaves out. */
function impliedNameAt(location: string): string | undefined {
  if (location === '') return undefined;
  return isOwn(location) ? baseName(location) : nameAt(location);
}

export function lockOf(tree: PackageTree): { packages: Record<string, LockEntry> } {
  const flagsOf = flagsIn(tree);
  const { name = baseName(tree.directory), version } = tree.entries.get('') ?? {};
  const packages = Array.from(tree.entries, ([location, entry]) => {
    const usualName = impliedNameAt(location);
    const kept = Object.entries(entry).filter(
      ([field, value]) => !FLAGS.includes(field) && !(field === 'name' && value === usualName),
    );
    return [location, ordered({ ...Object.fromEntries(kept), ...(!entry.link && flagsOf(location)) })];
  });
  return Object.assign(
    { name, version, lockfileVersion: 3, requires: true },
    { packages: sortedByName<LockEntry>(Object.fromEntries(packages)) },
  );
}
