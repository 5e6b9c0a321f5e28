import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['comm', 'csplit', 'cut', 'factor', 'join', 'paste', 'shuf', 'split', 'tac', 'tr', 'tsort'],
  load: () => import('./index.ts'),
};
