// Reading a module's file, and compiling a classic script.
import { context } from '../async-context.ts';
import { contents } from '../fs/contents.ts';
import { sys } from '../natives.ts';
import { runScript } from '../stacks.ts';

/** Rewriting costs a full parse, and files of this size are compilers that have no use for it. */
const MAX_TRACKED_LENGTH = 2 ** 21;

export const isTypeScript = (file: string): boolean => /\.[cm]?ts$/.test(file);

export function readText(file: string): string {
  const text = contents.readFile(file, 'utf8') as string;
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readText(file));
  } catch (error) {
    throw error instanceof SyntaxError ? new SyntaxError(`${file}: ${error.message}`) : error;
  }
}

export const withoutShebang = (source: string): string => (source.startsWith('#!') ? `//${source.slice(2)}` : source);

/** A file's JavaScript, with every line where it was. */
export function readSource(file: string): string {
  const source = withoutShebang(readText(file));
  return isTypeScript(file) ? sys('stripTypes', source, file) : source;
}

/** Whether the `await`s of some source have to keep the context of `AsyncLocalStorage`, which `node:test` uses too. */
export function needsContext(source: string): boolean {
  if (source.length > MAX_TRACKED_LENGTH) return false;
  context.rewritesAwaits ||= source.includes('AsyncLocalStorage');
  return context.rewritesAwaits || source.includes('node:test');
}

/** Runs one of the worker's calls that parse. Its `SyntaxError` then shows the place, as Node's does. */
export function parsing<Result>(source: string, name: string, parse: () => Result, engineMessage?: string): Result {
  try {
    return parse();
  } catch (error) {
    const [, line, column, own] = (error instanceof SyntaxError && /^(\d+):(\d+) (.*)/s.exec(error.message)) || [];
    if (!line) throw error;
    const message = engineMessage ?? own;
    const text = source.split('\n', Number(line)).at(-1) ?? '';
    const excerpt = text.length > 200 ? '' : `${text}\n${' '.repeat(Number(column))}^\n`;
    const stack = `${name}:${line}\n${excerpt}\nSyntaxError: ${message}\n    at ${name}:${line}:${Number(column) + 1}`;
    throw Object.defineProperty(new SyntaxError(message), 'stack', {
      value: stack,
      writable: true,
      configurable: true,
    });
  }
}

export const rewriteScript = (source: string, name: string): string =>
  /\b(import|await)\b/.test(source)
    ? (parsing(source, name, () => sys('rewriteScript', source, needsContext(source))) ?? source)
    : source;

/** Runs a classic script, and gives its value. With `parameters`, that is a function which has the script for its body. */
export function compileScript(source: string, name: string, parameters?: readonly string[]): unknown {
  const code = rewriteScript(source, name);
  try {
    return parameters ? runScript(name, `(function (${parameters}) {`, `${code}\n})`) : runScript(name, '', code);
  } catch (error) {
    if (error instanceof SyntaxError) parsing(source, name, () => sys('checkScript', source), error.message);
    throw error;
  }
}

export const COMMONJS_PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];

/** Whether source of no declared type has to be an ES module, because it cannot be CommonJS. */
export function lacksScriptSyntax(source: string, name: string): boolean {
  if (!/\b(import|export|await)\b/.test(source)) return false;
  try {
    runScript(name, `(function (${COMMONJS_PARAMETERS}) {`, `${source}\n})`);
    return false;
  } catch {
    return true;
  }
}
