import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['bunzip2', 'bzcat', 'bzip2', 'unxz', 'unzstd', 'xz', 'xzcat', 'zstd', 'zstdcat'],
  load: () => import('./index.ts'),
};
