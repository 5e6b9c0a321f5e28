import type { Environment } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { type Moment, momentNow, parseMoment } from '../history/dates.ts';
import type { Config } from './config.ts';

export interface Signature extends Moment {
  readonly name: string;
  readonly email: string;
}

export const identityOf = ({ name, email }: Signature): string => `${name} <${email}>`;

export const formatSignature = (who: Signature): string => `${identityOf(who)} ${who.time} ${who.zone}`;

export function parseSignature(text: string): Signature {
  const [, name = '', email = '', time = 0, zone = '+0000'] =
    /^([^<]*)<([^>]*)>\s*(-?\d+)?\s*([-+]\d+)?/.exec(text) ?? [];
  return { name: name.trim(), email, time: Number(time), zone };
}

/** Drops what would break a signature, and punctuation at both ends. */
export const trimName = (name: string): string => name.replace(/[<>\n]|^[\s.,:;"'\\]+|[\s.,:;"'\\]+$/g, '');

/** The author or committer of new work, with the present time. With nothing configured, it is the sandbox's user. */
export function signatureOf(env: Environment, config: Config, role: 'author' | 'committer'): Signature {
  const variable = (field: string): string | undefined => env.get(`GIT_${role}_${field}`.toUpperCase());
  const read = (field: string, fallback: string): string =>
    trimName(variable(field) ?? config.get(`${role}.${field}`) ?? config.get(`user.${field}`) ?? fallback);
  const date = variable('date');
  if (config.flag('user.useConfigOnly') && !read('email', ''))
    throw fatal('no email was given and auto-detection is disabled');
  const moment = date ? parseMoment(date, env.get('TZ')) : momentNow(env.get('TZ'));
  return { name: read('name', 'user'), email: read('email', env.get('EMAIL') ?? 'user@localhost'), ...moment };
}
