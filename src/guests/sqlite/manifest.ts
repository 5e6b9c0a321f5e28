import wasm from '@sqlite.org/sqlite-wasm/sqlite3.wasm?url&no-inline';
import type { GuestManifest } from '../protocol.ts';

export const manifest: GuestManifest = { assets: { wasm } };
