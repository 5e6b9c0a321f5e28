import binary from '@jitl/quickjs-ng-wasmfile-release-sync/wasm?url&no-inline';
import type { Manifest } from '../protocol.ts';

/** Not named `wasm`, because the guest amends it before it is compiled. */
export const manifest: Manifest = { assets: { binary } };
