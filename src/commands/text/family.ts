import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['cat', 'head', 'rev', 'seq', 'tee', 'wc', 'yes'],
  load: () => import('./index.ts'),
};
