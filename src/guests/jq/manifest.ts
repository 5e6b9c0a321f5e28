import binary from 'jq-wasm/jq.wasm?url&no-inline';
import type { GuestManifest } from '../protocol.ts';

// The binary is not named `wasm`, because the guest amends it before it is compiled.
export const manifest: GuestManifest = { assets: { binary } };
