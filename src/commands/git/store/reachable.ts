// Which objects a repository still needs.

import type { Task } from '../../../kernel/index.ts';
import { GITLINK, typeOfMode } from './entries.ts';
import type { ObjectStore } from './objects.ts';
import { EMPTY_TREE } from './objects.ts';
import { readTree } from './trees.ts';

/** The objects that an object names. */
export function linksOf(objects: ObjectStore, oid: string): { oid: string; type: string }[] {
  const type = objects.typeOf(oid);
  if (type === 'tag') return [{ oid: objects.tag(oid).object, type: objects.tag(oid).type }];
  if (type === 'tree')
    return [...readTree(objects, oid).values()]
      .filter(({ mode }) => mode !== GITLINK)
      .map((entry) => ({ oid: entry.oid, type: typeOfMode(entry.mode) }));
  if (type === 'blob') return [];
  const { tree, parents } = objects.commit(oid);
  return [{ oid: tree, type: 'tree' }, ...parents.map((parent) => ({ oid: parent, type }))];
}

/** All that some objects lead to. `onMissing` hears of each link to one that is absent. */
export function* objectsFrom(
  objects: ObjectStore,
  roots: Iterable<string>,
  onMissing: (oid: string, type: string, from: string) => void,
  isThere = (oid: string): boolean => objects.has(oid),
): Task<Set<string>> {
  const found = new Set(roots);
  const linking = [...found];
  for (const oid of linking) {
    for (const link of linksOf(objects, oid)) {
      if (found.has(link.oid)) continue;
      if (isThere(link.oid)) {
        found.add(link.oid);
        if (link.type !== 'blob') linking.push(link.oid);
      } else if (link.oid !== EMPTY_TREE) onMissing(link.oid, link.type, oid);
    }
    if (objects.proc.due(20)) yield;
  }
  return found;
}
