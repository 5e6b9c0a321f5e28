// SHA-1, which names git's objects and checks its files. Digests are in hexadecimal.
import type { Process, Task } from '../../../kernel/index.ts';
import { ALGORITHMS, Hash, loadAlgorithm } from '../../shared/digests.ts';
import { type Blocks, byBlock } from './memory.ts';

/** Must have run before the other functions here are used. */
export const loadSha1 = (proc: Process): Task => loadAlgorithm(proc, ALGORITHMS.sha1);

/** Hashes without a pause. */
export const sha1AtOnce = (bytes: Uint8Array): string => new Hash(ALGORITHMS.sha1).update(bytes).finish();

export function* sha1Of(proc: Process, blocks: Blocks): Task<string> {
  const hash = new Hash(ALGORITHMS.sha1);
  yield* byBlock(proc, blocks, (block) => hash.update(block));
  return hash.finish();
}
