import type { Process } from '../process.ts';

/** Whether the locale that these variables choose makes each byte a character. */
export const choosesByteLocale = (variable: (name: string) => string | undefined): boolean =>
  /^(C|POSIX)$/.test(variable('LC_ALL') || variable('LC_CTYPE') || variable('LANG') || '');

export const countsBytes = ({ env }: Process): boolean => choosesByteLocale((name) => env.get(name));
