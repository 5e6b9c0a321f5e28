// Values as text, for messages to other processes. It keeps what `structuredClone` keeps.
import { deserialize, serialize } from '@ungap/structured-clone';
import { unavailable } from '../errors.ts';

/** Throws if a value holds shared memory or a port, since a copy of those would silently behave differently. */
function refuseShared(value: unknown, seen: Set<unknown>): void {
  if (typeof value !== 'object' || value === null || seen.has(value)) return;
  seen.add(value);
  const kind = Object.prototype.toString.call(ArrayBuffer.isView(value) ? value.buffer : value).slice(8, -1);
  if (kind === 'SharedArrayBuffer' || kind === 'MessagePort') throw unavailable(`Sending a ${kind} to another thread`);
  if (ArrayBuffer.isView(value)) return;
  for (const inner of value instanceof Map || value instanceof Set ? value : Object.values(value))
    refuseShared(inner, seen);
}

export function toText(value: unknown): string {
  refuseShared(value, new Set());
  return JSON.stringify(serialize(value), (_key, item) =>
    typeof item === 'number' && !Number.isFinite(item) ? { number: String(item) } : item,
  );
}

export const fromText = (text: string): unknown =>
  deserialize(JSON.parse(text, (_key, item) => (typeof item?.number === 'string' ? Number(item.number) : item)));
