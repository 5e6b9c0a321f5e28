import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['pip', 'pip3', 'python', 'python3'],
  load: () => import('./commands.ts'),
};
