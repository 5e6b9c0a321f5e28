import type { Family } from '../../kernel/index.ts';

export const family: Family = { names: ['openssl'], load: () => import('./index.ts') };
