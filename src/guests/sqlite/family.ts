import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['sqlite3'],
  load: () => import('./command.ts'),
};
