// The library for Node: plain ES modules, with the workers' entries beside them.
import { defineConfig } from 'vite';
import { scripts } from './script.ts';

export default defineConfig({
  plugins: [scripts()],
  base: './',
  publicDir: false,
  logLevel: 'warn',
  resolve: { conditions: ['node', 'module', 'import', 'default'], alias: { fflate: 'fflate/browser' } },
  build: {
    outDir: 'dist/lib/node',
    target: 'node20',
    minify: false,
    reportCompressedSize: false,
    lib: {
      formats: ['es'],
      entry: {
        index: 'src/sandbox/index.ts',
        tools: 'src/tools/index.ts',
        agent: 'src/agent/index.ts',
        terminal: 'src/terminal/index.ts',
        cli: 'src/cli/main.ts',
        webcontainer: 'src/webcontainer/index.ts',
        'engine-worker': 'src/sandbox/engine/worker.ts',
        'guest-worker': 'src/guests/worker/entry.ts',
      },
    },
    rolldownOptions: {
      external: [/^node:/, 'ai', '@webcontainer/api'],
      output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
});
