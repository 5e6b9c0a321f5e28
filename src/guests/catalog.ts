import type { Family } from '../kernel/index.ts';

/** A guest is a folder with a `family.ts` for the engine, a `manifest.ts` for the host and a `guest.ts` for its worker. */
export const GUEST_FAMILIES: readonly Family[] = Object.values(
  import.meta.glob<Family>('./*/family.ts', { eager: true, import: 'family' }),
);
