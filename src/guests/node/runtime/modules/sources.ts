import { contents } from '../fs/contents.ts';
import { compile, sys } from '../host.ts';

export const isTypeScript = (file: string): boolean => /\.[cm]?ts$/.test(file);

const readText = (file: string): string => (contents.readFile(file, 'utf8') as string).replace(/^\ufeff/, '');

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readText(file));
  } catch (error) {
    throw error instanceof SyntaxError ? new SyntaxError(`${file}: ${error.message}`) : error;
  }
}

export const withoutShebang = (source: string): string => source.replace(/^#!/, '//');

/** A file's JavaScript, with every line where it was. */
export function readSource(file: string): string {
  const source = withoutShebang(readText(file));
  return isTypeScript(file) ? sys('stripTypes', source, file) : source;
}

export const asFunction = (source: string): string =>
  `(function (exports, require, module, __filename, __dirname) {${source}\n})`;

/** Whether source of no declared type is an ES module: one that cannot be CommonJS. */
export function looksLikeModule(source: string, name: string): boolean {
  if (!/\b(import|export|await)\b/.test(source)) return false;
  try {
    compile(asFunction(source), name, 'global');
    return false;
  } catch {
    return true;
  }
}
