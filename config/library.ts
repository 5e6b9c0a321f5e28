// What the library's builds share. Libraries that it uses are bundled, so the core has no dependencies.
import type { Plugin, Rolldown, UserConfig } from 'vite';
import { insideWorker } from './inside-worker.ts';
import { pythonFiles } from './python/plugin.ts';
import { withoutSecondQuickJs } from './quickjs.ts';
import { scripts, withoutFramedScripts } from './script.ts';

export const ENTRIES = {
  index: 'src/sandbox/index.ts',
  tools: 'src/tools/index.ts',
  agent: 'src/agent/index.ts',
  terminal: 'src/terminal/index.ts',
  webcontainer: 'src/webcontainer/index.ts',
};

interface Build {
  /** Its folder in dist/lib/. The guests' files, which all builds use, go to dist/lib/assets/. */
  readonly folder: 'node' | 'browser' | 'parts';
  readonly entry: Record<string, string>;
  readonly plugins?: readonly Plugin[];
  readonly codeSplitting?: Rolldown.OutputOptions['codeSplitting'];
}

/** fflate's build for Node uses `require`, which an ES module lacks. */
const PORTABLE_BUILDS = { fflate: 'fflate/browser' };

export const libraryConfig = ({ folder, entry, plugins = [], codeSplitting }: Build): UserConfig => ({
  plugins: [
    folder === 'node' && withoutFramedScripts(),
    folder === 'parts' ? insideWorker() : [scripts(), withoutSecondQuickJs(), pythonFiles()],
    ...plugins,
  ],
  base: './',
  publicDir: false,
  logLevel: 'warn',
  resolve: folder === 'node' ? { conditions: ['node', 'module', 'import', 'default'], alias: PORTABLE_BUILDS } : {},
  build: {
    outDir: 'dist/lib',
    emptyOutDir: false,
    target: 'es2023',
    reportCompressedSize: false,
    license: { fileName: `${folder}/licenses.md` },
    minify: false,
    lib: { formats: ['es'], entry },
    rolldownOptions: {
      external: [/^node:/, 'ai', '@webcontainer/api'],
      output: {
        entryFileNames: `${folder}/[name].js`,
        chunkFileNames: `${folder}/[name]-[hash].js`,
        assetFileNames: 'assets/[name][extname]',
        codeSplitting,
        // No bundler will minify the parts later.
        minify: folder === 'parts',
      },
    },
  },
});
