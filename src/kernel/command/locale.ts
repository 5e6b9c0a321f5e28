import type { Process } from '../process.ts';

/** Whether the locale makes each byte a character. */
export const countsBytes = ({ env }: Process): boolean =>
  /^(C|POSIX)$/.test(env.get('LC_ALL') || env.get('LC_CTYPE') || env.get('LANG') || '');
