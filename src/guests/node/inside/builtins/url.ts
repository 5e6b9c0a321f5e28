// `url`, from its polyfill. The polyfill's `parse` prints a warning that Node 20 does not, so we use its class `Url`
// directly.
import given from 'unenv/node/url';
import { fileURLToPath, pathToFileURL } from '../file-urls.ts';

interface Url {
  parse(text: string, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url;
  resolveObject(relative: Url): Url;
  format(): string;
}

const polyfill = given as { Url: new () => Url; format(url: object, options?: object): string };

const parse = (text: string | Url, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url =>
  text instanceof polyfill.Url ? text : new polyfill.Url().parse(text, parsesQuery, slashesDenoteHost);

const resolveObject = (from: string, to: string): Url => parse(from, false, true).resolveObject(parse(to, false, true));

export const url = {
  ...polyfill,
  parse,
  resolveObject,
  resolve: (from: string, to: string): string => resolveObject(from, to).format(),
  format: (value: string | object, options?: object): string =>
    polyfill.format(typeof value === 'string' ? parse(value) : value, options),
  fileURLToPath,
  pathToFileURL,
};
