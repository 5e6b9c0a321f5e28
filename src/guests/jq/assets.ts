import wasm from 'jq-wasm/jq.wasm?url&no-inline';
import type { AssetUrls } from '../protocol.ts';

export const urls: AssetUrls = { wasm };
