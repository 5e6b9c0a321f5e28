// The browser library's worker code. By default Vite would inline a worker's lazy imports in our users' apps, so the
// code ships as ready files, "parts", that their bundler sees only as URLs and copies under names of its own.
// Parts therefore cannot import each other by path: they ask a loader, which has the URLs from `table.js`.
import { basename } from 'node:path';
import { defineConfig, type Plugin, type Rolldown } from 'vite';
import { libraryConfig } from './library.ts';

const LOAD = 'globalThis.__tabshellPart';
const STATIC_IMPORT = /\bimport\s*(?:\{([^}]*)\}\s*from\s*)?["']\.\/([^"']+)["'];?/g;
const RE_EXPORT = /\bexport\s*\{([^}]*)\}\s*from\s*(["']\.\/[^"']+["']);?/g;
const EXPORT = /\bexport\s*\{([^}]*)\};?/g;
const DYNAMIC_IMPORT = /\bimport\(\s*["'`]\.\/([^"'`]+)["'`]\s*\)/g;
/** Nearly every session runs cat, head or wc early on, so they need not cost a round trip of their own. */
const COMMON_FAMILY = '/src/commands/text/index.ts';

type Chunks = ReadonlyMap<string, Rolldown.OutputChunk>;

const importsOf = (chunks: Chunks, name: string): string[] =>
  chunks.get(name)?.imports.map((file) => basename(file)) ?? [];

/** The pairs in `a as b, c`. */
const namesIn = (list: string): string[][] => list.split(',').map((item) => item.trim().split(/\s+as\s+/));

function allImports(chunks: Chunks, name: string, path: readonly string[] = []): string[] {
  if (path.includes(name)) throw new Error(`Parts would wait for each other: ${[...path, name].join(' -> ')}`);
  return [...new Set(importsOf(chunks, name).flatMap((one) => [one, ...allImports(chunks, one, [...path, name])]))];
}

function splitReExport(_all: string, list: string, file: string): string {
  const names = namesIn(list);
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

/** Each part's URL, and the rows of all that it imports. */
function tableSource(chunks: Chunks): string {
  const names = [...chunks.keys()];
  const rows = names.map(
    (name) =>
      `  "${name}": [${urlOf(name)}, ${JSON.stringify(allImports(chunks, name).map((one) => names.indexOf(one)))}],`,
  );
  return `export const listParts = () => ({\n${rows.join('\n')}\n});\n`;
}

const urlOf = (name: string): string => `new URL("./${name}?no-inline", import.meta.url).href`;

/** Expects the table in `parts`. What a part imports is fetched beside it, not after it. */
const LOADER = `const inlined = {};
const fetchPart = (name) => inlined[name] ?? import(/* @vite-ignore */ /* webpackIgnore: true */ parts[name][0]);
${LOAD} = (name) => inlined[name] ?? Promise.all([name, ...parts[name][1].map((row) => Object.keys(parts)[row])].map(fetchPart)).then(([part]) => part);
`;

/** A linked part as a statement that runs it. */
function inline(name: string, { code, exports }: Rolldown.OutputChunk): string {
  const fields: string[] = [];
  const body = code.replace(EXPORT, (_all, list: string) => {
    for (const [local, as = local] of namesIn(list)) fields.push(`${as}:${local}`);
    return '';
  });
  if (fields.length !== exports.length) throw new Error(`${name} has a kind of export that cannot be inlined`);
  return `inlined["${name}"] = (async function () {${body}\nreturn {${fields}};})();\n`;
}

/** A worker has the parts that it starts with in its own file, which saves a round of fetches. The table comes by message. */
function workerSource(chunks: Chunks, first: readonly string[]): string {
  const inOrder = (name: string): string[] => [...importsOf(chunks, name).flatMap(inOrder), name];
  const names = [...new Set(first.flatMap(inOrder))];
  return `let parts;
addEventListener("message", (event) => { parts = event.data; event.stopImmediatePropagation(); }, { once: true });
${LOADER}${names.map((name) => inline(name, chunks.get(name) as Rolldown.OutputChunk)).join('')}
Promise.all(Object.values(inlined)).catch(reportError);
`;
}

/** A bundler takes these URLs for plain files, as they are not written inside `new Worker`. */
const WORKERS = `import { listParts } from "./table.js";
const urls = { engine: ${urlOf('engine-worker.js')}, guest: ${urlOf('guest-worker.js')} };
export function createWorker(kind) {
  const worker = new Worker(urls[kind], { type: "module" });
  worker.postMessage(listParts());
  return worker;
}
`;

/** A top-level await here would keep a user's bundler from merging the page's small chunks. */
const SAME_THREAD = `import { listParts } from "./table.js";
const parts = listParts();
${LOADER}export const createServer = async (emit) => (await ${LOAD}("server.js")).createServer(emit);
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
        'table.js': tableSource(chunks),
        'engine-worker.js': workerSource(chunks, ['engine.js', ...common]),
        'guest-worker.js': workerSource(chunks, ['guest.js']),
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
        {
          name: 'base',
          tags: ['$initial'],
          test: /\/src\/(text|fs|kernel|platform)\/(?!syscalls|net|locks|suspension)/,
        },
        { name: 'text-helpers', test: /\/src\/text\/(byte-buffer|ranges|sizes|width)\.ts$/ },
      ],
    },
  }),
);
