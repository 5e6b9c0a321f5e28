// The library for browsers: what runs in the page. Its workers come from parts.ts.
import { defineConfig, type Plugin } from 'vite';
import { ENTRIES, libraryConfig } from './library.ts';

const useParts = (): Plugin => ({
  name: 'tabshell:use-parts',
  enforce: 'pre',
  resolveId(id) {
    if (id === '#workers') return { id: '../parts/workers.js', external: true };
    return id.endsWith('/engine/server.ts') ? { id: '../parts/same-thread.js', external: true } : undefined;
  },
});

const ASSET_URL = /new URL\("\.\.\/assets\/[^"]+", import\.meta\.url\)\.href/g;

/**
 * The dev servers of Vite 6 and 7 move a dependency's code into their cache, away from the files that its URLs name.
 * They leave a .jsx file with a query in place, so the entry for development learns the library's real folder from one. Other
 * bundlers give it a `file:` URL, and have the right URLs already.
 */
const DEVELOPMENT_FILES = {
  'here.jsx': 'export const here = import.meta.url;\n',
  'development.js': `import { relocate } from "../parts/locate.js";
import { here } from "./here.jsx?in-place";
export * from "./index.js";
const [, library] = /^(https?:.*\\/)browser\\/here\\.jsx/.exec(here) ?? [];
relocate(library);
`,
};

const locateFiles = (): Plugin => ({
  name: 'tabshell:locate-files',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.type !== 'chunk' || !file.code.match(ASSET_URL)) continue;
      file.code = `import { locate } from "../parts/locate.js";\n${file.code.replace(ASSET_URL, 'locate($&)')}`;
    }
    for (const [name, source] of Object.entries(DEVELOPMENT_FILES))
      this.emitFile({ type: 'asset', fileName: `browser/${name}`, source });
  },
});

export default defineConfig(libraryConfig({ folder: 'browser', entry: ENTRIES, plugins: [useParts(), locateFiles()] }));
