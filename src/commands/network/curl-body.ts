// Builds what curl sends from its options for data, forms and uploads.
import { baseName } from '../../fs/paths.ts';
import { CommandError, insist, type Process, readText, type Task } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import type { CurlFlags, GivenCurlOption } from './curl-options.ts';

export interface CurlBody {
  readonly text: string;
  readonly type: string | undefined;
}

export const readSource = (proc: Process, name: string): Task<string> =>
  insist(`(26) cannot read ${name}`, readText(proc, name), 26);

const formEncode = (text: string): string =>
  text.replace(/[^\w.~-]/gu, (char) =>
    char === ' '
      ? '+'
      : Array.from(encode(char), (byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join(''),
  );

export function* buildBody(proc: Process, flags: CurlFlags, given: GivenCurlOption[]): Task<CurlBody | undefined> {
  if (flags.uploadFile !== undefined) return { text: yield* readSource(proc, flags.uploadFile), type: undefined };
  if (flags.form.length > 0) return yield* buildForm(proc, flags.form);
  const parts: string[] = [];
  for (const { key, value } of given) {
    if (key === 'dataUrlencode') {
      const [, name = '', sign, rest = value] =
        /^([^=]*)(=)(.*)$/s.exec(value) ?? /^([^@]*)(@)(.*)$/s.exec(value) ?? [];
      parts.push((name && `${name}=`) + formEncode(sign === '@' ? yield* readSource(proc, rest) : rest));
    } else if (key === 'dataRaw') parts.push(value);
    else if (key === 'data' || key === 'dataBinary' || key === 'json') {
      const file = value.startsWith('@') ? yield* readSource(proc, value.slice(1)) : undefined;
      parts.push((key === 'data' ? file?.replace(/[\r\n]/g, '') : file) ?? value);
    }
  }
  if (parts.length === 0) return undefined;
  return flags.json === undefined
    ? { text: parts.join('&'), type: 'application/x-www-form-urlencoded' }
    : { text: parts.join(''), type: 'application/json' };
}

function* buildForm(proc: Process, fields: string[]): Task<CurlBody> {
  const boundary = `------------------------${Math.random().toString(16).slice(2)}`;
  const quote = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
  let text = '';
  for (const field of fields) {
    const [, name, sign, rest] = /^([^=]+)=([@<]?)(.*)$/s.exec(field) ?? [];
    if (!name) throw new CommandError(`not a valid form field: '${field}'`);
    const [value, ...attributes] = rest.split(/;\s*(?=type=|filename=)/);
    const attribute = (key: string): string | undefined =>
      attributes.find((one) => one.startsWith(key))?.slice(key.length);
    const file = attribute('filename=') ?? (sign === '@' ? baseName(value) : undefined);
    const type = attribute('type=') ?? (sign === '@' ? 'application/octet-stream' : undefined);
    text += `--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}${file ? `; filename=${quote(file)}` : ''}\r\n`;
    text += `${type ? `Content-Type: ${type}\r\n` : ''}\r\n${sign ? yield* readSource(proc, value) : value}\r\n`;
  }
  return { text: `${text}--${boundary}--\r\n`, type: `multipart/form-data; boundary=${boundary}` };
}
