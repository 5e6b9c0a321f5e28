import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['mkdir'],
  load: () => import('./index.ts'),
};
