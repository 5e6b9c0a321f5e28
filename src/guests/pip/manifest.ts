import pip from 'tabshell-python/pip.bin?url&no-inline';
import type { Manifest } from '../protocol.ts';
import { manifest as python } from '../python/manifest.ts';

/** pip is Python with one more archive, which a user who installs nothing does not download. */
export const manifest: Manifest = { assets: { ...python.assets, pip } };
