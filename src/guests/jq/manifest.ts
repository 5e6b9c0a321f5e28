import wasm from 'jq-wasm/jq.wasm?url&no-inline';
import type { Manifest } from '../protocol.ts';

export const manifest: Manifest = { assets: { wasm } };
