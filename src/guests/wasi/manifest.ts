import type { Manifest } from '../protocol.ts';

export const manifest: Manifest = { assets: {} };
