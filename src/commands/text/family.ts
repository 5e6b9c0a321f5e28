import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['cat', 'cut', 'head', 'less', 'more', 'rev', 'seq', 'tac', 'tail', 'tee', 'tr', 'uniq', 'wc', 'yes'],
  load: () => import('./index.ts'),
};
