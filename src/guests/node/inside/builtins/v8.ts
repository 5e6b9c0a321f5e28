import { withMissing } from '../errors.ts';
import { fromText, toText } from '../threads/serialization.ts';
import { asBuffer, Buffer, bytesOf } from './buffer.ts';

export const v8 = withMissing(
  'v8',
  {
    /** The bytes are not in V8's own format, so only `deserialize` in a sandbox reads them. */
    serialize: (value: unknown): Buffer => Buffer.from(toText(value)),
    deserialize: (bytes: ArrayBufferView): unknown => fromText(String(asBuffer(bytesOf(bytes)))),
    /** As in Node, a flag that comes too late has no effect. */
    setFlagsFromString(): void {},
    startupSnapshot: { isBuildingSnapshot: (): boolean => false },
  },
  `Serializer Deserializer DefaultSerializer DefaultDeserializer GCProfiler cachedDataVersionTag getHeapCodeStatistics
  getHeapSnapshot getHeapSpaceStatistics getHeapStatistics setHeapSnapshotNearHeapLimit stopCoverage takeCoverage writeHeapSnapshot`,
);
