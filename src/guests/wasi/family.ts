import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['wasi-run'],
  load: () => import('./command.ts'),
};
