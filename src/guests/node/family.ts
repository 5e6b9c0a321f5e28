import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['node', 'npm', 'npx'],
  load: () => import('./index.ts'),
};
