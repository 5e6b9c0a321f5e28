import type { Family } from '../kernel/index.ts';

/** Every folder with a `family.ts`. That file names the commands; their code loads when one is first run. */
export const FAMILIES: readonly Family[] = Object.values(
  import.meta.glob<Family>('./*/family.ts', { eager: true, import: 'family' }),
);
