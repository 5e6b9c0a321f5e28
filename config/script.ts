// `import source from './main.ts?script'` gives a module, with all that it imports, as the text of one classic script.
// It is for code that runs elsewhere: in QuickJS, in a sandboxed frame, or in WebContainer's Node.
import { resolve } from 'node:path';
import { build, type Plugin, type Rolldown } from 'vite';

const SUFFIX = '?script';

/** The ports of Node's modules import these from one another. */
const PORTS: Readonly<Record<string, string>> = {
  'node:path': resolve('node_modules/path-browserify/index.js'),
  'node:querystring': resolve('node_modules/unenv/dist/runtime/node/querystring.mjs'),
};

const linkPorts = (): Plugin => ({
  name: 'tabshell:link-ports',
  enforce: 'pre',
  resolveId: {
    filter: { id: /^node:/ },
    handler: (id, importer) => (importer?.includes('/node_modules/') && PORTS[id]) || { id, external: true },
  },
});

export const scripts = (): Plugin => ({
  name: 'tabshell:scripts',
  enforce: 'pre',
  async load(id) {
    if (!id.endsWith(SUFFIX)) return undefined;
    const [{ output }] = (await build({
      configFile: false,
      publicDir: false,
      logLevel: 'warn',
      plugins: [scripts(), linkPorts()],
      build: {
        write: false,
        target: 'es2022',
        reportCompressedSize: false,
        lib: { entry: id.slice(0, -SUFFIX.length), formats: ['cjs'] },
        // Class names show in what programs print.
        rolldownOptions: {
          output: { keepNames: true, codeSplitting: false, strict: true },
          // With this on, V8 would compile every module as the script loads, and most are never required.
          optimization: { pifeForModuleWrappers: false },
        },
      },
    })) as Rolldown.RolldownOutput[];
    const [{ code, moduleIds }] = output;
    for (const file of moduleIds) if (file.startsWith('/')) this.addWatchFile(file.split('?')[0]);
    return { code: `export default ${JSON.stringify(code)};`, moduleType: 'js' };
  },
});

/** For the builds whose code starts no frames: the workers, and the library for Node. */
export const withoutFramedScripts = (): Plugin => ({
  name: 'tabshell:without-framed-scripts',
  enforce: 'pre',
  load: (id) => (id.endsWith(`/framed.ts${SUFFIX}`) ? 'export default "";' : undefined),
});
