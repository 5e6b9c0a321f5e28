import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['base32', 'base64', 'basenc', 'dos2unix', 'hd', 'hexdump', 'iconv', 'od', 'strings', 'unix2dos', 'xxd'],
  load: () => import('./index.ts'),
};
