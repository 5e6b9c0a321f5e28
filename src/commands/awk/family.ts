import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['awk', 'gawk', 'nawk'],
  load: () => import('./index.ts'),
};
