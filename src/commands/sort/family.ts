import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['sort'],
  load: () => import('./index.ts'),
};
