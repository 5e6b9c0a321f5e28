import type { Plugin } from 'vite';
import { withoutSecondQuickJs } from './quickjs.ts';
import { scripts, withoutFramedScripts } from './script.ts';

/** The plugins for code that runs in a worker. It starts no workers itself, and Vite would take that code for a cycle. */
export const insideWorker = (): Plugin[] => [
  withoutFramedScripts(),
  scripts(),
  withoutSecondQuickJs(),
  {
    name: 'tabshell:inside-worker',
    enforce: 'pre',
    load: (id) => (id.endsWith('/platform/workers.ts') ? 'export const createWorker = undefined;' : undefined),
  },
];
