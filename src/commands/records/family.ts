import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['comm', 'csplit', 'factor', 'join', 'paste', 'shuf', 'split', 'tsort'],
  load: () => import('./index.ts'),
};
