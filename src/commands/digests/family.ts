import type { Family } from '../../kernel/index.ts';

export const family: Family = {
  names: ['b2sum', 'cksum', 'md5sum', 'sha1sum', 'sha224sum', 'sha256sum', 'sha384sum', 'sha512sum', 'shasum', 'sum'],
  load: () => import('./index.ts'),
};
