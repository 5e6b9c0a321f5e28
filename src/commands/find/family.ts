import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['find', 'xargs'],
  load: () => import('./index.ts'),
};
