import { sys } from '../natives.ts';

const POOL_BYTES = 4096;

/** Every run starts from the same memory, so QuickJS's own generator would give each the same numbers. */
export function installRandom(): void {
  let pool: Uint32Array = new Uint32Array();
  let used = 0;
  Math.random = function random(): number {
    if (used === pool.length) {
      pool = new Uint32Array(sys('randomBytes', POOL_BYTES).buffer);
      used = 0;
    }
    return ((pool[used++] >>> 11) * 2 ** 32 + pool[used++]) / 2 ** 53;
  };
}
