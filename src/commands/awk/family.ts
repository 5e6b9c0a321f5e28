import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['awk', 'gawk'],
  load: () => import('./index.ts'),
};
