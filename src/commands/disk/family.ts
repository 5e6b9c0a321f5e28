import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['dd', 'df', 'du', 'file', 'shred', 'tree'],
  load: () => import('./index.ts'),
};
