// The browser library's worker code. By default Vite would inline a worker's lazy imports in our users' apps, so the
// code ships as ready files, "parts", that their bundler sees only as URLs and copies under names of its own.
// Parts therefore cannot import each other by path: they ask a loader, which has the URLs from `table.js`.
import { basename } from 'node:path';
import { defineConfig, type ESTree, type Plugin, parseAst, type Rolldown, Visitor } from 'vite';
import { libraryConfig } from './library.ts';

const LOAD = 'globalThis.__tabshellPart';
/** Nearly every session runs cat, head or wc early on, so they need not cost a round trip of their own. */
const COMMON_FAMILY = '/src/commands/text/index.ts';

type Chunks = ReadonlyMap<string, Rolldown.OutputChunk>;

const importsOf = (chunks: Chunks, name: string): string[] =>
  chunks.get(name)?.imports.map((file) => basename(file)) ?? [];

function allImports(chunks: Chunks, name: string, path: readonly string[] = []): string[] {
  if (path.includes(name)) throw new Error(`Parts would wait for each other: ${[...path, name].join(' -> ')}`);
  return [...new Set(importsOf(chunks, name).flatMap((one) => [one, ...allImports(chunks, one, [...path, name])]))];
}

/** Each part's URL, and the rows of all that it imports. */
function tableSource(chunks: Chunks): string {
  const names = [...chunks.keys()];
  const rows = names.map(
    (name) =>
      `  "${name}": [${urlOf(name)}, ${JSON.stringify(allImports(chunks, name).map((one) => names.indexOf(one)))}],`,
  );
  return `import { locate } from "./locate.js";\nexport const listParts = () => ({\n${rows.join('\n')}\n});\n`;
}

const urlOf = (name: string): string => `locate(new URL("./${name}?no-inline", import.meta.url).href)`;

/** Expects the table in `parts`. What a part imports is fetched beside it, not after it. */
const LOADER = `const inlined = {}, started = {};
const fetchPart = async (name) => inlined[name] ?? (await import(/* @vite-ignore */ /* webpackIgnore: true */ parts[name][0])).default;
${LOAD} = (name) => started[name] ??= inlined[name]?.() ?? Promise.all([name, ...parts[name][1].map((row) => Object.keys(parts)[row])].map(fetchPart))
  .then(([run]) => run(), (error) => { delete started[name]; throw error; });
`;

const nameOf = (node: ESTree.ModuleExportName): string => (node.type === 'Identifier' ? node.name : node.value);
const loading = ({ value }: ESTree.StringLiteral): string => `await ${LOAD}("${basename(value)}")`;

function importedName(specifier: ESTree.ImportDeclarationSpecifier): string {
  if (specifier.type !== 'ImportSpecifier') throw new Error('A part has a kind of import that cannot be linked');
  return nameOf(specifier.imported);
}

/** The text of a string that is written out, in quotes or, as the minifier prefers, in backticks. */
function constantText(node: ESTree.Expression): string | undefined {
  if (node.type === 'Literal' && typeof node.value === 'string') return node.value;
  if (node.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0].value.cooked ?? undefined;
  return undefined;
}

/** Turns each `import()` of another part into a call of the loader. */
function linkLazyImports(name: string, chunks: Chunks, code: string): string {
  let linked = '';
  let copiedTo = 0;
  new Visitor({
    ImportExpression({ source, start, end }) {
      const path = constantText(source);
      if (!path?.startsWith('.')) return;
      if (!chunks.has(basename(path))) throw new Error(`${name} imports ${path}, which is not a part`);
      linked += `${code.slice(copiedTo, start)}${LOAD}("${basename(path)}")`;
      copiedTo = end;
    },
  }).visit(parseAst(code));
  return linked + code.slice(copiedTo);
}

/**
 * A part as a function that gets its imports from the loader and gives its exports. As a module it would need a
 * top-level await, which webpack's minifier refuses.
 */
function asFunction(name: string, code: string, exports: readonly string[]): string {
  const fields: string[] = [];
  const statements = parseAst(code).body.map((node) => {
    if (node.type === 'ImportDeclaration')
      return `const{${node.specifiers.map((one) => `${importedName(one)}:${one.local.name}`)}}=${loading(node.source)};`;
    if (node.type !== 'ExportNamedDeclaration') return code.slice(node.start, node.end);
    const from = node.source ? `(${loading(node.source)}).` : '';
    for (const { exported, local } of node.specifiers) fields.push(`${nameOf(exported)}:${from}${nameOf(local)}`);
    return '';
  });
  if (fields.length !== exports.length) throw new Error(`${name} has a kind of export that cannot be linked`);
  return `(async function () {${statements.join('')}\nreturn {${fields}};})`;
}

/** A worker has the parts that it starts with in its own file, which saves a round of fetches. The table comes by message. */
function workerSource(chunks: Chunks, first: readonly string[]): string {
  const inOrder = (name: string): string[] => [...importsOf(chunks, name).flatMap(inOrder), name];
  const names = [...new Set(first.flatMap(inOrder))];
  return `let parts;
addEventListener("message", (event) => { parts = event.data; event.stopImmediatePropagation(); }, { once: true });
${LOADER}${names.map((name) => `inlined["${name}"] = ${chunks.get(name)?.code};\n`).join('')}
Promise.all(Object.keys(inlined).map(${LOAD})).catch(reportError);
`;
}

/** Makes the URL of a part or an asset absolute. `relocate` names the library's real folder: see browser.ts. */
const LOCATE = `let library;
export const relocate = (url) => { library = url; };
export function locate(url) {
  const [, name] = /([^/?]*)(\\?.*)?$/.exec(url);
  return (library ? new URL((name.endsWith(".js") ? "parts/" : "assets/") + name, library) : new URL(url, location.href)).href;
}
`;

/**
 * A bundler takes these URLs for plain files, as they are not written inside `new Worker`. A worker cannot start from
 * another origin, such as a CDN, but it can import from there.
 */
const WORKERS = `import { locate } from "./locate.js";
import { listParts } from "./table.js";
const stubs = {};
export function createWorker(kind) {
  let url = kind === "engine" ? ${urlOf('engine-worker.js')} : ${urlOf('guest-worker.js')};
  if (new URL(url).origin !== location.origin)
    url = stubs[url] ??= URL.createObjectURL(new Blob(["import " + JSON.stringify(url)], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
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
      for (const [name, chunk] of chunks)
        chunk.code = asFunction(name, linkLazyImports(name, chunks, chunk.code), chunk.exports);
      const common = [...chunks]
        .filter(([, chunk]) => chunk.facadeModuleId?.endsWith(COMMON_FAMILY))
        .map(([name]) => name);
      const files = {
        'table.js': tableSource(chunks),
        'engine-worker.js': workerSource(chunks, ['engine.js', ...common]),
        'guest-worker.js': workerSource(chunks, ['guest.js']),
        'workers.js': WORKERS,
        'same-thread.js': SAME_THREAD,
        'locate.js': LOCATE,
      };
      for (const chunk of chunks.values()) chunk.code = `export default ${chunk.code};\n`;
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
