import type { Family } from '../../kernel/index.ts';
import { PYTHON_COMMANDS } from './layout.ts';

export const family: Family = {
  names: PYTHON_COMMANDS,
  load: () => import('./commands.ts'),
};
