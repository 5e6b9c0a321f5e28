import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['sort', 'uniq'],
  load: () => import('./index.ts'),
};
