import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['apply_patch', 'cmp', 'diff', 'patch'],
  load: () => import('./index.ts'),
};
