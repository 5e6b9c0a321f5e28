import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['jq'],
  load: () => import('./command.ts'),
};
