import binary from 'tabshell-python/python.wasm?url&no-inline';
import library from 'tabshell-python/python-library.bin?url&no-inline';
import type { GuestManifest } from '../protocol.ts';

/** config/python/ makes these files. */
export const manifest: GuestManifest = { assets: { wasm: binary, library } };
