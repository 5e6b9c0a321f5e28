import type { GuestManifest } from '../protocol.ts';

export const manifest: GuestManifest = { assets: {} };
