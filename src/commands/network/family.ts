import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['curl', 'nc', 'ss', 'wget'],
  load: () => import('./index.ts'),
};
