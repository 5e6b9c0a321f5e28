// xz and zstd call their libraries by minified names. The packages' own JavaScript would translate those, but it
// cannot stop at a memory limit. These tests read the names out of it, so that an upgrade which moves one says which.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as bzip2 from '../../../src/commands/shared/compression/bzip2.ts';
import { bytesOfDataUrl } from '../../../src/commands/shared/compression/inline-binary.ts';
import * as xz from '../../../src/commands/shared/compression/xz.ts';
import * as zstd from '../../../src/commands/shared/compression/zstd.ts';

const glueOf = (path) => readFileSync(`node_modules/${path}`, 'utf8');
const prefixed = (prefix, names) =>
  Object.fromEntries(Object.entries(names).map(([name, letter]) => [prefix + name, letter]));

/** Compares each name that we use with what the package's JavaScript says. One that it no longer has is undefined. */
function expectNames(ours, theirs, file) {
  const found = Object.fromEntries(Object.keys(ours).map((name) => [name, theirs[name]]));
  expect(ours, `the minified names in ${file} no longer match its package`).toEqual(found);
}

const namesIn = (glue, pattern) => Object.fromEntries(Array.from(glue.matchAll(pattern), (match) => match.slice(1)));

test("xz's names are those of node-liblzma's build", () => {
  const glue = glueOf('node-liblzma/lib/wasm/liblzma.js');
  const { url, ...build } = xz.BUILD;
  const [, memory, start] = /=\w+\.exports;\w+=\w+\.(\w+);\w+\(\);\w+\.unshift\(\w+\.(\w+)\)/.exec(glue) ?? [];
  const resize = /\{(\w+):\w+=>\{var \w+=\w+\.length;\w+>>>=0;/.exec(glue)?.[1];
  const functions = namesIn(glue, /\(\w+\._(\w+)=\w+\.(\w+)\)\(/g);
  expectNames({ ...build, ...prefixed('lzma_', xz.LZMA) }, { ...functions, memory, start, resize }, 'xz.ts');
});

test("bzip2's binary is not minified, and has every name that bzip2.ts uses", () => {
  const { url, resize, ...exported } = bzip2.BUILD;
  const module = new WebAssembly.Module(bytesOfDataUrl(url));
  const lacking = (wanted, entries) => wanted.filter((name) => !entries.some((entry) => entry.name === name));
  const exports = [...Object.values(exported), ...Object.values(bzip2.BZ2)];
  expect(lacking(exports, WebAssembly.Module.exports(module)), 'exports that bzip2.wasm has lost').toEqual([]);
  expect(lacking([resize], WebAssembly.Module.imports(module)), 'imports that bzip2.wasm has lost').toEqual([]);
});

test("zstd's names are those of @bokuweb/zstd-wasm's build", () => {
  const glue = glueOf('@bokuweb/zstd-wasm/dist/web/zstd.js');
  const { url, ...build } = zstd.BUILD;
  const theirs = {
    ...namesIn(glue, /Module\['_(\w+)'\] = wasmExports\['(\w+)'\]/g),
    memory: /wasmMemory = wasmExports\['(\w+)'\]/.exec(glue)?.[1],
    start: /___wasm_call_ctors = wasmExports\['(\w+)'\]/.exec(glue)?.[1],
    resize: /(\w+): _emscripten_resize_heap/.exec(glue)?.[1],
  };
  expectNames({ ...build, ...prefixed('ZSTD_', zstd.ZSTD) }, theirs, 'zstd.ts');
});
