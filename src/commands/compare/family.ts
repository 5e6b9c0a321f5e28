import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['cmp', 'diff', 'patch'],
  load: () => import('./index.ts'),
};
