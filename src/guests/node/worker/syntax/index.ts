// The calls that read JavaScript. They run on the worker's own engine, which is far faster at that than QuickJS.
import { parse as findExports, initSync } from 'cjs-module-lexer';
import { compileModule } from './es-module.ts';
import { rewriteForContext, rewriteScript } from './scripts.ts';
import { parseProgram } from './tree.ts';

export const SYNTAX_CALLS = {
  compileModule,
  rewriteScript,
  rewriteForContext,
  /** Throws a `SyntaxError` that starts with the place, which a browser's `eval` does not tell. */
  checkScript: (source: string): void => void parseProgram(source, 'script'),
  /** The names that an ES module can import from a CommonJS one, found as Node finds them: without running it. */
  findCommonJsExports(source: string): { exports: string[]; reexports: string[] } {
    initSync();
    try {
      return findExports(source);
    } catch {
      // The engine will say what is wrong with it.
      return { exports: [], reexports: [] };
    }
  },
};
