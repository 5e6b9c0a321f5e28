// `import url from 'tabshell-python/NAME?url'` gives one of Python's files. Each is made on first use, and again
// whenever something that goes into it has changed.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Plugin } from 'vite';
import { SHORT_VERSION } from '../../src/guests/python/layout.ts';
import { type ArchivePlan, buildArchive, filesBelow } from './archives.ts';
import { adaptBinary } from './binary.ts';

const PREFIX = 'tabshell-python/';
const OUTPUT = resolve('node_modules/.cache', PREFIX);
const BINARY = 'node_modules/pyodide/pyodide.asm.wasm';
const RECIPES = ['plugin', 'archives', 'binary'].map((name) => `config/python/${name}.ts`);

const LIBRARY: ArchivePlan = {
  zip: 'node_modules/pyodide/python_stdlib.zip',
  folder: `python${SHORT_VERSION}`,
  patches: 'src/guests/python/patches',
  // These need Pyodide's JavaScript, which is not loaded.
  leftOut: /^(_?pyodide|site-packages)\//,
  sourceOnly:
    /^(encodings\/(?!__init__|aliases|utf_|ascii|latin_1|idna|cp437|cp1252)|xmlrpc\/|xml\/(dom|sax)\/|ctypes\/macholib|asyncio\/(windows|proactor)|(_py(io|datetime|long|_abc)|(ftp|imap|pop|smtp)lib|mailbox|modulefinder|pickletools|profile|pyclbr|tabnanny|trace|wave|os|abc|codecs|io|stat|posixpath|ntpath|genericpath|_collections_abc|runpy|zipimport)\.py)/,
};

const PIP: ArchivePlan = {
  zip: 'vendor/pip-26.3.1-py3-none-any.whl',
  folder: 'pip',
  patches: 'src/guests/pip/patches',
  extraFiles: { 'pip/pyodide-lock.json': 'node_modules/pyodide/pyodide-lock.json' },
  leftOut: /\.exe$|\/bom\.cdx\.json$|\/contrib\/emscripten\//,
  sourceOnly:
    /_vendor\/(pkg_resources|distro|tomli\w*|pygments\/(lexers\/python|formatters))|_(windows|macos)\.py$|_unicode_data\/unicode(?!17)/,
};

/** Vite lists the licence of each file's package, so each file goes into a package that is named after its origin. */
const ORIGINS = {
  pyodide: JSON.parse(readFileSync('node_modules/pyodide/package.json', 'utf8')),
  pip: { version: PIP.zip.split('-')[1], license: 'MIT' },
};

interface Product {
  readonly origin: keyof typeof ORIGINS;
  readonly inputs: readonly string[];
  make(): Uint8Array | Promise<Uint8Array>;
}

const archive = (origin: Product['origin'], plan: ArchivePlan): Product => ({
  origin,
  inputs: [
    plan.zip,
    ...Object.values(plan.extraFiles ?? {}),
    ...filesBelow(plan.patches).map((name) => join(plan.patches, name)),
  ],
  make: () => buildArchive(plan, join(OUTPUT, 'bytecode')),
});

const PRODUCTS: Record<string, () => Product> = {
  'python.wasm': () => ({
    origin: 'pyodide',
    inputs: [BINARY, 'src/guests/python/hooks.ts'],
    make: () => adaptBinary(readFileSync(BINARY)),
  }),
  'python-library.bin': () => archive('pyodide', LIBRARY),
  'pip.bin': () => archive('pip', PIP),
};

/** Replaces a file in one step, so that another build never reads half of it. */
function replaceFile(path: string, content: Uint8Array | string): void {
  writeFileSync(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}

/** Gives the path of the file. */
export async function makePythonFile(name: string): Promise<string> {
  const { origin, inputs, make } = PRODUCTS[name]();
  const hash = createHash('sha256');
  for (const input of [...RECIPES, ...inputs]) hash.update(input).update(readFileSync(input));
  const folder = join(OUTPUT, 'node_modules', origin);
  const [path, version] = [join(folder, name), hash.digest('hex')];
  if (existsSync(`${path}.version`) && readFileSync(`${path}.version`, 'utf8') === version) return path;
  mkdirSync(folder, { recursive: true });
  const { version: release, license } = ORIGINS[origin];
  replaceFile(join(folder, 'package.json'), JSON.stringify({ name: origin, version: release, license }));
  replaceFile(path, await make());
  replaceFile(`${path}.version`, version);
  return path;
}

export const pythonFiles = (): Plugin => ({
  name: 'tabshell:python-files',
  enforce: 'pre',
  resolveId: {
    filter: { id: /^tabshell-python\// },
    async handler(id) {
      const [name, query] = id.slice(PREFIX.length).split('?');
      return `${await makePythonFile(name)}?${query}`;
    },
  },
});
