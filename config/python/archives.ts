// Packs Python's library and pip with our patches and with bytecode, so that no worker has to compile them.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import type { ArchiveIndex, PackedLibraryFile } from '../../src/guests/python/archive.ts';
import { PRIVATE_ROOT, PYTHON_VERSION, SHORT_VERSION } from '../../src/guests/python/layout.ts';

export interface ArchivePlan {
  readonly zip: string;
  /** Where its files go, below /usr/lib. */
  readonly folder: string;
  /** Each Python file there is added to the module with its name, or is a new module. */
  readonly patches: string;
  readonly extraFiles?: Readonly<Record<string, string>>;
  readonly leftOut: RegExp;
  /** Modules that are seldom imported. Their bytecode is not worth its download. */
  readonly sourceOnly: RegExp;
}

/** A patch goes before the part of a module that runs it as a program, and otherwise at its end. */
const MAIN_BLOCK = /^if (not sys\.flags\.no_site|__name__ == ["']__main__["']):|$(?![\s\S])/m;

/** The header marks the bytecode as never to be checked against its source. */
const COMPILER = `
import marshal
from importlib.util import MAGIC_NUMBER
lambda source, path: MAGIC_NUMBER + bytes([1] + [0] * 11) + marshal.dumps(compile(source, path, "exec", dont_inherit=True))`;

type Compile = (source: string, path: string) => { toJs(): Uint8Array; destroy(): void };
let compiler: Promise<Compile> | undefined;

export const filesBelow = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.py'))
    .map((path) => path.replaceAll('\\', '/'))
    .sort();

async function deflatedBytecode(source: string, path: string, cache: string): Promise<Uint8Array> {
  const kept = join(cache, createHash('sha256').update(`${PYTHON_VERSION}\0${path}\0${source}`).digest('hex'));
  if (existsSync(kept)) return readFileSync(kept);
  compiler ??= import('pyodide').then(async ({ loadPyodide }) => (await loadPyodide()).runPython(COMPILER));
  const result = (await compiler)(source, path);
  const deflated = deflateRawSync(result.toJs(), { level: 9 });
  result.destroy();
  writeFileSync(kept, deflated);
  return deflated;
}

/** `cache` is a folder that keeps bytecode from one build to the next. */
export async function buildArchive(plan: ArchivePlan, cache: string): Promise<Uint8Array> {
  const members = unzipSync(readFileSync(plan.zip), {
    filter: ({ name }) => !/\/$/.test(name) && !plan.leftOut.test(name),
  });
  const files = new Map(Object.entries(members).map(([name, bytes]) => [name, Buffer.from(bytes)]));
  for (const [name, path] of Object.entries(plan.extraFiles ?? {})) files.set(name, readFileSync(path));
  for (const name of filesBelow(plan.patches)) {
    const [original, patch] = [files.get(name)?.toString(), readFileSync(join(plan.patches, name), 'utf8')];
    files.set(name, Buffer.from(original?.replace(MAIN_BLOCK, (block) => `\n${patch}\n${block}`) ?? patch));
  }
  mkdirSync(cache, { recursive: true });
  const entries: PackedLibraryFile[] = [];
  for (const [name, bytes] of files) {
    const path = `${plan.folder}/${name}`;
    entries.push({ path, size: bytes.length, deflated: deflateRawSync(bytes, { level: 9 }) });
    if (!name.endsWith('.py') || plan.sourceOnly.test(name)) continue;
    const deflated = await deflatedBytecode(bytes.toString(), `${PRIVATE_ROOT}/${path}`, cache);
    const bytecodePath = path.replace(/([^/]+)\.py$/, `__pycache__/$1.cpython-${SHORT_VERSION.replace('.', '')}.pyc`);
    entries.push({ path: bytecodePath, size: inflateRawSync(deflated).length, deflated });
  }
  entries.sort((first, second) => (first.path < second.path ? -1 : 1));
  const index: ArchiveIndex = entries.map(({ path, size, deflated }) => [path, size, deflated.length]);
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...entries.map(({ deflated }) => deflated)]);
}
