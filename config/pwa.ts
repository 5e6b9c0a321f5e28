// The service worker saves the site on the first visit, but the large runtimes only once they are used or asked for.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PluginOption, Rolldown } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';

const RUNTIME_SOURCE = /\/guests\/(python|pip|sqlite3?|node)\/|tabshell-python|sqlite-wasm|quickjs|sucrase/;
const RUNTIME_PREFIX = 'runtime-';

const prefixFor = (sources: readonly string[]): string =>
  sources.length > 0 && sources.every((id) => RUNTIME_SOURCE.test(id)) ? RUNTIME_PREFIX : '';

/** Marks the files of the large runtimes by their names. */
export const outputNames: Rolldown.OutputOptions = {
  chunkFileNames: ({ moduleIds, facadeModuleId }) =>
    `assets/${prefixFor(facadeModuleId ? [facadeModuleId] : moduleIds)}[name]-[hash].js`,
  assetFileNames: ({ originalFileNames }) => `assets/${prefixFor(originalFileNames)}[name]-[hash][extname]`,
};

export const pwa = (): PluginOption => [
  {
    name: 'tabshell:runtime-list',
    writeBundle({ dir = '' }) {
      const files = readdirSync(join(dir, 'assets')).filter((name) => name.startsWith(RUNTIME_PREFIX));
      writeFileSync(join(dir, 'runtimes.json'), JSON.stringify(files.map((name) => `assets/${name}`)));
    },
  },
  VitePWA({
    injectRegister: false,
    manifest: {
      name: 'tabshell',
      short_name: 'tabshell',
      description: 'A bash for AI agents that runs in your browser tab.',
      theme_color: '#15181e',
      background_color: '#15181e',
      icons: [{ src: 'icon.svg', sizes: 'any', type: 'image/svg+xml' }],
    },
    workbox: {
      globPatterns: ['*.html', 'embed.js', 'runtimes.json', 'assets/*'],
      // The page stores wllama's binary itself, along with the first model.
      globIgnores: [`assets/${RUNTIME_PREFIX}*`, 'assets/wllama*.wasm', 'tabshell-offline.html'],
      navigateFallback: null,
      clientsClaim: true,
      inlineWorkboxRuntime: true,
      runtimeCaching: [
        {
          urlPattern: new RegExp(`/assets/${RUNTIME_PREFIX}`),
          handler: 'CacheFirst',
          options: { cacheName: 'tabshell-runtimes' },
        },
      ],
    },
  }),
];
