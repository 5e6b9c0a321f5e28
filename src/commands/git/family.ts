import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['git'],
  load: () => import('./index.ts'),
};
