// `import()` in code that a program makes from text. It resolves from the file that made or runs that code.
import { HOOK_NAMES } from '../../protocol.ts';
import { fileURLToPath } from '../file-urls.ts';
import { sys } from '../natives.ts';
import { process } from '../process.ts';
import { define } from '../properties.ts';
import { callingFile } from '../stacks.ts';
import { importFrom } from './es-modules.ts';

function parentNow(): string {
  const file = callingFile() ?? `${process.cwd()}/[eval]`;
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}

function withImports(args: unknown[]): unknown[] {
  const body = String(args.at(-1));
  const rewritten = body.includes('import') ? sys('rewriteScript', body, false) : undefined;
  if (!rewritten) return args;
  const withParent = `${HOOK_NAMES.import}.from(${JSON.stringify(parentNow())})`;
  return [...args.slice(0, -1), rewritten.replaceAll(`${HOOK_NAMES.import}(`, () => `${withParent}(`)];
}

export function followImportsInText(): void {
  const dynamicImport = (specifier: unknown): Promise<unknown> => importFrom(parentNow(), specifier);
  const from = (parent: string) => (specifier: unknown) => importFrom(parent, specifier);
  define(globalThis, { [HOOK_NAMES.import]: Object.assign(dynamicImport, { from }) });
  for (const prototype of [() => {}, async () => {}].map(Object.getPrototypeOf)) {
    const maker = new Proxy(prototype.constructor, {
      apply: (target, _self, args) => target(...withImports(args)),
      construct: (target, args, kind) => Reflect.construct(target, withImports(args), kind),
    });
    define(prototype, { constructor: maker });
    if (prototype === Function.prototype) define(globalThis, { Function: maker });
  }
}
