import { readFileSync } from 'node:fs';
import { createSandbox } from 'tabshell';
import { expect, test } from 'vitest';
import { EXPORT_NAMES, IMPORT_NAMES } from '../../../src/guests/jq/names.ts';

const loader = readFileSync('node_modules/jq-wasm/dist/index.mjs', 'utf8');
const binary = new WebAssembly.Module(readFileSync('node_modules/jq-wasm/dist/build/jq.wasm'));
const REMEDY = 'jq-wasm has moved these letters: copy them into src/guests/jq/names.ts';

test("each minified import has the name that the package's own loader gives it", () => {
  const table = /wasmImports = \{(.*)\}/.exec(loader)?.[1] ?? '';
  const named = Object.fromEntries([...table.matchAll(/(\w+): _(\w+)/g)].map(([, letter, name]) => [letter, name]));
  const imports = WebAssembly.Module.imports(binary).map(({ name }) => [name, named[name]]);
  expect(IMPORT_NAMES, REMEDY).toEqual(Object.fromEntries(imports));
});

test("each minified export has the name that the package's own loader gives it", () => {
  const assignments = loader.matchAll(/(\w+) = (?:[^;=]+ = )?wasmExports\d*\["(\w+)"\];/g);
  const named = Object.fromEntries([...assignments].map(([, name, letter]) => [letter, name]));
  // The loader calls the constructors without naming them.
  named[/wasmExports\["(\w+)"\]\(\)/.exec(loader)?.[1]] = '__wasm_call_ctors';
  const bare = (names) => Object.entries(names).map(([letter, name]) => `${letter}: ${name.replace(/^_+/, '')}`);
  expect(bare(EXPORT_NAMES).sort(), REMEDY).toEqual(bare(named).sort());
});

test("jq may use more memory than its binary's own 256 MiB", async () => {
  const sandbox = await createSandbox();
  const { output } = await sandbox.exec('jq -n \'[range(30) | "x" * 1e7] | length\'').finally(() => sandbox.dispose());
  expect(output).toBe('30\n');
});

test('jq names the limit that stops it, and the next run is sound', async () => {
  const sandbox = await createSandbox({ limits: { jqMemoryBytes: 2 ** 25 } });
  const result = await sandbox.exec('jq -n \'"x" * 1e8\'; echo $?; jq -n 1').finally(() => sandbox.dispose());
  expect(result.stdout).toBe('134\n1\n');
  expect(result.stderr).toContain('jq: out of memory (limit jqMemoryBytes = 33554432): raise it');
});
