import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['python', 'python3', 'pip', 'pip3'],
  load: () => import('./commands.ts'),
};
