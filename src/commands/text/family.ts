import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['cat', 'head', 'yes'],
  load: () => import('./index.ts'),
};
