import binary from 'pyodide/pyodide.asm.wasm?url&no-inline';
import library from 'pyodide/python_stdlib.zip?url&no-inline';
import type { Manifest } from '../protocol.ts';

export const manifest: Manifest = { assets: { wasm: binary, library } };
