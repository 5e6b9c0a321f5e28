// What curl and wget share.

import { CommandError, type Output, type Task } from '../../kernel/index.ts';
import { type HttpResponse, NetworkError, type Transfer } from '../../kernel/network.ts';
import { toByteString } from '../../text/byte-strings.ts';
import { byteToText, joinRawBytes } from '../../text/codec.ts';

export const NO_EFFECT = 'changes nothing here';

export function parseNumber(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new CommandError(`not a number: '${text}'`);
  return Number(text);
}

/** The value of an Authorization header for `name:password`, which is encoded as UTF-8. */

export const basicAuthorization = (credentials: string): string => `Basic ${btoa(toByteString(credentials))}`;

/**
 * Each line is `Name: value`, and replaces the default of that name. A line without a value only removes the default.
 */
export function buildHeaders(defaults: Record<string, string | undefined>, lines: string[]): Headers {
  const given = lines.map((line): [string, string] => {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):([^\0\r\n]*)$/.exec(line) ?? [];
    if (!name) throw new CommandError(`not a valid header: '${line}'`);
    return [name.toLowerCase(), value.trim()];
  });
  const headers = new Headers();
  const kept = Object.entries(defaults).filter(([name]) => !given.some(([other]) => other === name));
  for (const [name, value] of [...kept, ...given])
    if (value) headers.append(name, toByteString(value).replace(/[\r\n]/g, ' '));
  return headers;
}

/** Adds `http://` where no scheme is given, and moves `user:password@` into a header, since `fetch` refuses it. */
export function locate(text: string, headers: Headers): URL {
  const whole = /^[a-z][\w+.-]*:\/\//i.test(text) ? text : `http://${text}`;
  if (!URL.canParse(whole)) throw new NetworkError('url', `not a valid URL: ${text}`);
  const url = new URL(whole);
  if (url.username && !headers.has('authorization'))
    headers.set('authorization', basicAuthorization(percentDecode(`${url.username}:${url.password}`)));
  [url.username, url.password] = ['', ''];
  return url;
}

export const percentDecode = (text: string): string =>
  joinRawBytes(text.replace(/%([\da-f]{2})/gi, (_, hex) => byteToText(Number.parseInt(hex, 16))));

/** The last name in the path. */
export const remoteName = ({ pathname }: URL): string => pathname.slice(pathname.lastIndexOf('/') + 1);

export const headerLines = ({ version, status, statusText, headerList }: HttpResponse): string[] => [
  `${version} ${status} ${statusText}`,
  ...headerList.map(([name, value]) => `${name}: ${value}`),
];

/** Gives the size of the body. */
export function* copyBody(transfer: Transfer, output: Output): Task<number> {
  let size = 0;
  for (let block = yield* transfer.read(); block; block = yield* transfer.read()) {
    size += block.length;
    yield* output.write(block);
  }
  return size;
}
