import wasm from '@sqlite.org/sqlite-wasm/sqlite3.wasm?url&no-inline';
import type { AssetUrls } from '../protocol.ts';

export const urls: AssetUrls = { wasm };
