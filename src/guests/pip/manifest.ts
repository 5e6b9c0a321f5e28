import pip from 'tabshell-python/pip.bin?url&no-inline';
import type { GuestManifest } from '../protocol.ts';
import { manifest as python } from '../python/manifest.ts';

/** pip is Python with one more archive, which a user who installs nothing does not download. */
export const manifest: GuestManifest = { assets: { ...python.assets, pip } };
