// The library for Node: plain ES modules, with the workers' entries beside them.
import { defineConfig } from 'vite';
import { ENTRIES, libraryConfig } from './library.ts';

const entry = {
  ...ENTRIES,
  cli: 'src/cli/main.ts',
  'engine-worker': 'src/sandbox/engine/worker.ts',
  'guest-worker': 'src/guests/worker/entry.ts',
};

export default defineConfig(libraryConfig({ folder: 'node', entry }));
