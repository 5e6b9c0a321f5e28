import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['column', 'envsubst', 'expand', 'fmt', 'fold', 'nl', 'numfmt', 'pr', 'unexpand'],
  load: () => import('./index.ts'),
};
