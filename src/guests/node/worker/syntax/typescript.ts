import { transform } from 'sucrase';

export const TYPESCRIPT_CALLS = {
  /** Turns TypeScript into JavaScript, with every line where it was. */
  stripTypes(source: string, filePath: string): string {
    // sucrase would silently drop a namespace, with the code in it.
    if (/^[ \t]*(export\s+)?(namespace|module)\s+[\w$.]+\s*\{/m.test(source)) {
      throw new SyntaxError(`${filePath}: a TypeScript namespace must be compiled first, with tsc for example`);
    }
    return transform(source, { filePath, transforms: ['typescript'], disableESTransforms: true }).code;
  },
};
