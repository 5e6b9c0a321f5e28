import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['sed'],
  load: () => import('./index.ts'),
};
