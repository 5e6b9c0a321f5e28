// The browser library's worker code. By default Vite would inline a worker's lazy imports in our users' apps, so the
// code ships as ready files, "parts", that their bundler sees only as URLs and copies under names of its own.
// Parts therefore cannot import each other by path: they ask the loader in `parts.js`, which holds the URLs.
import { basename } from 'node:path';
import { defineConfig, type Plugin, type Rolldown } from 'vite';
import { libraryConfig } from './library.ts';

const LOAD = 'globalThis.__tabshellPart';
const STATIC_IMPORT = /\bimport\s*(?:\{([^}]*)\}\s*from\s*)?["']\.\/([^"']+)["'];?/g;
const RE_EXPORT = /\bexport\s*\{([^}]*)\}\s*from\s*(["']\.\/[^"']+["']);?/g;
const DYNAMIC_IMPORT = /\bimport\(\s*["'`]\.\/([^"'`]+)["'`]\s*\)/g;
/** Nearly every session runs cat, head or wc early on, so they need not cost a round trip of their own. */
const COMMON_FAMILY = '/src/commands/text/index.ts';

type Chunks = ReadonlyMap<string, Rolldown.OutputChunk>;

function allImports(chunks: Chunks, name: string, path: readonly string[] = []): string[] {
  if (path.includes(name)) throw new Error(`Parts would wait for each other: ${[...path, name].join(' -> ')}`);
  return [
    ...new Set(
      (chunks.get(name)?.imports ?? [])
        .map((file) => basename(file))
        .flatMap((one) => [one, ...allImports(chunks, one, [...path, name])]),
    ),
  ];
}

function splitReExport(_all: string, list: string, file: string): string {
  const names = list.split(',').map((item) => item.trim().split(/\s+as\s+/));
  const imports = names.map(([name, as = name]) => `${name} as $$${as}`);
  return `import{${imports}}from${file};export{${names.map(([name, as = name]) => `$$${as} as ${as}`)}};`;
}

function linkThroughLoader(code: string): string {
  const linked = code
    .replace(RE_EXPORT, splitReExport)
    .replace(
      STATIC_IMPORT,
      (_all, names = '', file) => `const{${names.replace(/\s+as\s+/g, ':')}}=await ${LOAD}("${file}");`,
    )
    .replace(DYNAMIC_IMPORT, `${LOAD}("$1")`);
  const left = /.{0,60}\bfrom\s*["']\.\/[\w.-]+\.js["']/.exec(linked);
  if (left) throw new Error(`A part has a kind of import that cannot be linked: ${left}`);
  return linked;
}

function loaderSource(chunks: Chunks): string {
  const names = [...chunks.keys()];
  const rows = names.map(
    (name) =>
      `  "${name}": [new URL("./${name}?no-inline", import.meta.url), ${JSON.stringify(allImports(chunks, name).map((one) => names.indexOf(one)))}],`,
  );
  return `const PARTS = {\n${rows.join('\n')}\n};
const ROWS = Object.values(PARTS);
const fetchPart = ([url]) => import(/* @vite-ignore */ /* webpackIgnore: true */ url.href);
// What a part imports is fetched beside it, not after it.
export const loadPart = (name) => Promise.all([PARTS[name], ...PARTS[name][1].map((row) => ROWS[row])].map(fetchPart)).then(([part]) => part);
${LOAD} = loadPart;
`;
}

/** Messages that come before the worker's code are kept for it. The parts in `soon` load meanwhile. */
const workerSource = (entry: string, soon: readonly string[] = []): string => `import { loadPart } from "./parts.js";
const early = [];
const keep = (event) => early.push(event);
addEventListener("message", keep);
loadPart("${entry}.js").then(() => {
  removeEventListener("message", keep);
  for (const { data, ports } of early) dispatchEvent(new MessageEvent("message", { data, ports: [...ports] }));
}, reportError);
Promise.allSettled(${JSON.stringify(soon)}.map(loadPart));
`;

const WORKERS = `export const createWorker = (kind) =>
  kind === "engine"
    ? new Worker(new URL("./engine-worker.js", import.meta.url), { type: "module" })
    : new Worker(new URL("./guest-worker.js", import.meta.url), { type: "module" });
`;

const SAME_THREAD = `import { loadPart } from "./parts.js";
export const { createServer } = await loadPart("server.js");
`;

const parts = (): Plugin => ({
  name: 'tabshell:parts',
  generateBundle: {
    order: 'post',
    handler(_options, bundle) {
      const chunks = new Map(
        Object.values(bundle).flatMap((file) =>
          file.type === 'chunk' ? [[basename(file.fileName), file] as const] : [],
        ),
      );
      for (const chunk of chunks.values()) chunk.code = linkThroughLoader(chunk.code);
      const common = [...chunks]
        .filter(([, chunk]) => chunk.facadeModuleId?.endsWith(COMMON_FAMILY))
        .map(([name]) => name);
      const files = {
        'parts.js': loaderSource(chunks),
        'engine-worker.js': workerSource('engine', common),
        'guest-worker.js': workerSource('guest'),
        'workers.js': WORKERS,
        'same-thread.js': SAME_THREAD,
      };
      for (const [name, source] of Object.entries(files))
        this.emitFile({ type: 'asset', fileName: `parts/${name}`, source });
    },
  },
});

export default defineConfig(
  libraryConfig({
    folder: 'parts',
    entry: {
      engine: 'src/sandbox/engine/worker.ts',
      guest: 'src/guests/worker/entry.ts',
      server: 'src/sandbox/engine/server.ts',
    },
    plugins: [parts()],
    // Left alone, what every start needs would come as many tiny parts, one for each set of users.
    codeSplitting: {
      groups: [
        { name: 'base', tags: ['$initial'], test: /\/src\/(text|fs|kernel|guests\/(platform|python))\// },
        { name: 'text-helpers', test: /\/src\/text\/(byte-buffer|ranges|sizes|width)\.ts$/ },
      ],
    },
  }),
);
