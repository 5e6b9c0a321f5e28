import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['base32', 'base64', 'dos2unix', 'hexdump', 'iconv', 'od', 'strings', 'unix2dos', 'xxd'],
  load: () => import('./index.ts'),
};
