import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['make'],
  load: () => import('./index.ts'),
};
