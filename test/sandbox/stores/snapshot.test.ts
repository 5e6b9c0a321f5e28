import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { createSandbox } from 'tabshell';
import { expect, test } from 'vitest';
import { applyChanges, ChangeTracker } from '../../../src/fs/change-set.ts';
import { FileTree } from '../../../src/fs/tree.ts';
import { DEFAULT_LIMITS } from '../../../src/kernel/limits.ts';
import { readSnapshot, writeSnapshot } from '../../../src/sandbox/stores/snapshot.ts';
import { UnreadableData } from '../../../src/sandbox/stores/validate.ts';
import { crc32 } from '../../../src/text/crc32.ts';
import { LISTING } from '../../support/listing.ts';
import { damageTo, property } from '../../support/property.ts';
import { openSandbox } from '../../support/sandbox.ts';
import { batches, perform, stateOf } from '../../support/trees.ts';

const SAMPLE = [
  './bin f 755 2 ',
  './d d 700 2 ',
  './d/twin f 755 2 ',
  './link l 777 1 bin',
  './pipe p 644 1 ',
  './é f 644 1 ',
  ' 00 ff 0a 00 ff 0a',
  '',
].join('\n');

test('a snapshot of format 1 opens whole, and so does one made from it', async () => {
  const stored = await openSandbox({ snapshot: readFileSync(new URL('samples/snapshot-v1.bin', import.meta.url)) });
  expect((await stored.exec(LISTING)).output).toBe(SAMPLE);
  const again = await openSandbox({ snapshot: await stored.snapshot() });
  expect((await again.exec(LISTING)).output).toBe(SAMPLE);
});

test('a damaged or newer snapshot gives a clear error', async () => {
  const snapshot = await (await openSandbox({ files: { f: 'text' } })).snapshot();
  await expect(createSandbox({ snapshot: snapshot.with(-1, 0) })).rejects.toThrow('is damaged');
  await expect(createSandbox({ snapshot: snapshot.with(8, 99) })).rejects.toThrow('format version 99');
  await expect(createSandbox({ snapshot: snapshot.slice(3) })).rejects.toThrow('not a tabshell snapshot');
});

function treeAfter(steps) {
  const tree = new FileTree(DEFAULT_LIMITS);
  perform(tree, steps);
  return { tree, snapshot: writeSnapshot(new ChangeTracker(tree).take()) };
}

function open(snapshot) {
  const tree = new FileTree(DEFAULT_LIMITS);
  applyChanges(tree, readSnapshot(snapshot));
  return stateOf(tree);
}

property('snapshots rebuild the same tree', [batches], (all) => {
  const { tree, snapshot } = treeAfter(all.flat());
  expect(open(snapshot)).toEqual(stateOf(tree));
});

const sample = treeAfter([
  ['mkdir', 'a/b'],
  ['write', 'a/c', 'text'],
  ['link', 'a/c', 'd'],
  ['symlink', 'd', 'e'],
]).snapshot;

property(
  'the snapshot reader gives a tree or its own error',
  [damageTo(sample), fc.boolean()],
  (bytes, hasRightChecksum) => {
    if (hasRightChecksum && bytes.length >= 20)
      new DataView(bytes.buffer).setUint32(12, crc32(bytes.subarray(20)), true);
    try {
      open(bytes);
    } catch (error) {
      expect(error).toBeInstanceOf(UnreadableData);
    }
  },
  2000,
);
