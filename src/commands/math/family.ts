import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['bc', 'expr'],
  load: () => import('./index.ts'),
};
