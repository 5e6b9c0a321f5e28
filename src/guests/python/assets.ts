import binary from 'pyodide/pyodide.asm.wasm?url&no-inline';
import library from 'pyodide/python_stdlib.zip?url&no-inline';
import type { AssetUrls } from '../protocol.ts';

export const urls: AssetUrls = { wasm: binary, library };
