// Brings what another tab saved into a sandbox that opened the workspace earlier, and may have changes of its own.
import { contentOf } from '../../fs/change-set.ts';
import { compactBytes, equalBytes } from '../../text/bytes.ts';
import type { ForeignChange } from '../engine/foreign-changes.ts';
import { compareStates } from '../host/file-changes.ts';
import { type Replaced, Replica } from '../host/replica.ts';
import type { SandboxHost } from '../host/sandbox-host.ts';
import type { StoredState } from './database.ts';

/** Leaves out mounted files that the other tab never read, since it has no content for them. */
const recordsOf = ({ files }: StoredState): Replaced =>
  new Map(files.set.changed.filter(({ unreadSize }) => !unreadSize).map((one) => [one.ino, one]));

/** Gives the paths to which this sandbox's versions were moved, where both tabs changed a file. */
export async function takeInFiles(host: SandboxHost, opened: StoredState, stored: StoredState): Promise<string[]> {
  const changes = compareStates(new Replica(), recordsOf(opened), recordsOf(stored)).map(
    ({ path, before, after }): ForeignChange => ({
      path,
      knownCtimeMs: before?.ctimeMs,
      entry: after && { ...after, chunks: undefined, content: compactBytes(contentOf(after)) },
    }),
  );
  const reply = await host.ask('fileOperation', 'takeForeignChanges', [changes]);
  if ('value' in reply) return reply.value as string[];
  throw new Error(`what another tab saved cannot be taken in: ${reply.path ?? 'a file'}: ${reply.message}`);
}

/** Compares plain data. Objects of any other kind count as different. */
function isSameValue(a: unknown, b: unknown): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object' || !a || !b) return Object.is(a, b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return equalBytes(a, b);
  if (a instanceof Map && b instanceof Map) return isSameValue([...a], [...b]);
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((x, i) => isSameValue(x, b[i]));
  const isPlain = [a, b].every((one) => Object.getPrototypeOf(one) === Object.prototype);
  return isPlain && isSameValue(Object.entries(a), Object.entries(b));
}

export const changedKeys = (opened: StoredState, stored: StoredState): string[] =>
  [...stored.values.keys()].filter((key) => !isSameValue(stored.values.get(key), opened.values.get(key)));

/** Gives the keys that it has set. Where both tabs changed a value, this tab's stays, and the other's goes under `KEY:other-tab`. */
export function takeInValues(
  values: Map<string, unknown>,
  keys: readonly string[],
  opened: StoredState,
  stored: StoredState,
): string[] {
  return keys.flatMap((key) => {
    const [known, ours, theirs] = [opened.values, values, stored.values].map((all) => all.get(key));
    if (isSameValue(theirs, ours)) return [];
    const place = isSameValue(ours, known) ? key : `${key}:other-tab`;
    values.set(place, theirs);
    return place;
  });
}
