import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['grep', 'egrep', 'fgrep'],
  load: () => import('./index.ts'),
};
