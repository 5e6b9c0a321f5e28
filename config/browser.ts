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

export default defineConfig(libraryConfig({ folder: 'browser', entry: ENTRIES, plugins: [useParts()] }));
