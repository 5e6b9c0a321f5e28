import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['gunzip', 'gzip', 'tar', 'unzip', 'zcat', 'zgrep', 'zip', 'zipinfo'],
  load: () => import('./index.ts'),
};
