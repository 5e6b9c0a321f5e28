import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['grep', 'egrep', 'fgrep', 'rgrep'],
  load: () => import('./index.ts'),
};
