import binary from '@jitl/quickjs-ng-wasmfile-release-sync/wasm?url&no-inline';
import type { GuestManifest } from '../protocol.ts';

export const manifest: GuestManifest = {
  // QuickJS's binary is not named `wasm`, because the guest amends it before it is compiled.
  assets: { binary },
  framed: async () => (await import('./framed.ts?script')).default,
};
