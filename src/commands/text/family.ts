import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['cat', 'head', 'less', 'more', 'rev', 'seq', 'tail', 'tee', 'wc', 'yes'],
  load: () => import('./index.ts'),
};
