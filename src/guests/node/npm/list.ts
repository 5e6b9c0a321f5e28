// `npm ls`: what is in node_modules, against what package.json asks for.
import { CommandError, type Process } from '../../../kernel/index.ts';
import type { NpmOptions } from './options.ts';
import { manifestIn, type Package } from './package.ts';
import { type DependencyEdge, entryOf, isOwn, type LockEntry, PackageTree, slotOf } from './tree.ts';
import type { Project } from './workspaces.ts';

interface Row {
  readonly name: string;
  readonly label: string;
  readonly version?: string;
  readonly problem?: string;
  readonly children: readonly Row[];
}

/** Reads the packages in a location's node_modules into the tree, and those in theirs. */
function readInstalled(proc: Process, tree: PackageTree, location: string): void {
  const { fs } = proc;
  const namesIn = (name: string): readonly string[] =>
    fs.isDirectory(tree.pathOf(slotOf(location, name))) ? fs.readdir(tree.pathOf(slotOf(location, name))) : [];
  for (const name of namesIn('').flatMap((one) =>
    one[0] === '@' ? namesIn(one).map((inner) => `${one}/${inner}`) : one,
  )) {
    const slot = slotOf(location, name);
    const manifest = manifestIn(fs, tree.pathOf(slot));
    const target = manifest && tree.locate('', fs.realpath(tree.pathOf(slot)));
    if (!manifest || target === undefined) continue;
    if (target !== slot) tree.entries.set(slot, { link: true, resolved: target });
    if (tree.entries.has(target)) continue;
    tree.entries.set(target, entryOf(manifest));
    readInstalled(proc, tree, target);
  }
}

function rowsOf(
  tree: PackageTree,
  from: string,
  depth: number,
  isShown: (edge: DependencyEdge) => boolean,
  expanded: Set<string>,
): Row[] {
  const edges = tree.edgesOf(from).filter(isShown);
  const targets = edges.map(({ name }) => tree.find(from, name)).map((found) => found && tree.targetOf(found));
  const isFirst = targets.map((target) => {
    if (target === undefined || expanded.has(target)) return false;
    expanded.add(target);
    return true;
  });
  return edges.flatMap((edge, index): Row | [] => {
    const { name, spec, kind } = edge;
    const target = targets[index];
    if (target === undefined) {
      const missing = {
        name,
        label: `UNMET DEPENDENCY ${name}@${spec}`,
        problem: `missing: ${name}@${spec}`,
        children: [],
      };
      return kind === 'optional' || kind === 'peerOptional' ? [] : missing;
    }
    const { version = '' } = tree.entries.get(target) as LockEntry;
    // A tarball leaves no trace of where it came from.
    const isInvalid = !tree.isMet(edge) && !/^(https?:|.*\.(tgz|tar|gz)$)/.test(spec);
    const notes = [
      !isFirst[index] && ' deduped',
      isInvalid && ` invalid: "${spec}"`,
      isOwn(target) && ` -> ./${target}`,
    ];
    const children =
      isFirst[index] && (depth > 0 || (from === '' && name in tree.workspaces))
        ? rowsOf(tree, target, depth - 1, isShown, expanded)
        : [];
    const problem = isInvalid ? `invalid: ${name}@${version}` : undefined;
    return { name, version, label: `${name}@${version}${notes.filter(Boolean).join('')}`, problem, children };
  });
}

const leadingTo = (rows: readonly Row[], names: readonly string[]): Row[] =>
  rows
    .map((row) => ({ ...row, children: leadingTo(row.children, names) }))
    .filter(({ name, children }) => names.includes(name) || children.length > 0);

const draw = (rows: readonly Row[], indent: string): string =>
  rows
    .map(({ label, children }, index) => {
      const isLast = index === rows.length - 1;
      return `${indent}${isLast ? '└' : '├'}─${children.length > 0 ? '┬' : '─'} ${label}\n${draw(children, `${indent}${isLast ? ' ' : '│'} `)}`;
    })
    .join('');

const asJson = (rows: readonly Row[]): object | undefined =>
  rows.length > 0
    ? Object.fromEntries(rows.map(({ name, version, children }) => [name, { version, dependencies: asJson(children) }]))
    : undefined;

const problemsIn = (rows: readonly Row[]): string[] =>
  rows.flatMap(({ problem, children }) => [problem ?? [], problemsIn(children)].flat());

export function listPackages(
  proc: Process,
  { root, workspaces }: Project,
  names: readonly string[],
  options: NpmOptions,
): number {
  const tree = new PackageTree(root.directory);
  const { name, version } = root.manifest;
  const depth = options.depth ?? (options.all || names.length > 0 ? Infinity : 0);
  const isShown = ({ kind }: DependencyEdge): boolean =>
    !(options.omit as string[]).includes(kind) && !(options.production && kind === 'dev');
  tree.entries.set('', entryOf(root.manifest));
  tree.workspaces = Object.fromEntries(
    workspaces.map(({ directory, manifest }: Package) => [manifest.name, directory]),
  );
  readInstalled(proc, tree, '');
  const all = rowsOf(tree, '', depth, isShown, new Set(['']));
  const rows = names.length > 0 ? leadingTo(all, names) : all;
  const title = `${name ? `${name}@${version ?? ''} ` : ''}${root.directory}`;
  if (options.json) proc.stdout.print(`${JSON.stringify({ version, name, dependencies: asJson(rows) }, null, 2)}\n`);
  else proc.stdout.print(`${title}\n${draw(rows, '') || '└── (empty)\n'}\n`);
  const problems = problemsIn(rows);
  if (problems.length > 0) throw new CommandError(problems.join('\n'));
  return names.length > 0 && rows.length === 0 ? 1 : 0;
}
