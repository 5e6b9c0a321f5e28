import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['less', 'more', 'tail'],
  load: () => import('./index.ts'),
};
