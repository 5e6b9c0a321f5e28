import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['rg'],
  load: () => import('./index.ts'),
};
