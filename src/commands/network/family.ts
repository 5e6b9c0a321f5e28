import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['curl', 'wget'],
  load: () => import('./index.ts'),
};
