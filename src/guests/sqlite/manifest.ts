import wasm from '@sqlite.org/sqlite-wasm/sqlite3.wasm?url&no-inline';
import type { Manifest } from '../protocol.ts';

export const manifest: Manifest = { assets: { wasm } };
