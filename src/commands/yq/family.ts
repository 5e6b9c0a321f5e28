import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['yq'],
  load: () => import('./index.ts'),
};
