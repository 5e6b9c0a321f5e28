const DEGREE = 63;
const POOL_SIZE = 512;
const RANGE = 2 ** 31;

/** An additive feedback generator behind a shuffle, seeded so that a seed gives the numbers that it gives in gawk. */
export function createRandom(seed: number): () => number {
  const state = new Uint32Array(DEGREE);
  state[0] = seed;
  for (let i = 1; i < DEGREE; i++) {
    const product = (((state[i - 1] | 0 || 123_459_876) * 16_807) % (RANGE - 1)) + RANGE - 1;
    state[i] = product % (RANGE - 1);
  }
  let rear = 0;
  const feed = (): number => {
    const front = (rear + 1) % DEGREE;
    state[front] += state[rear];
    rear = front;
    return state[front] >>> 1;
  };
  const pool = Array.from({ length: POOL_SIZE }, feed);
  let last = feed();
  const shuffled = (): number => {
    const slot = last % POOL_SIZE;
    last = pool[slot];
    pool[slot] = feed();
    return last;
  };
  for (let i = 0; i < DEGREE * 10; i++) shuffled();
  return () => (0.5 + (shuffled() / RANGE + shuffled()) / RANGE - 0.5) % 1;
}
