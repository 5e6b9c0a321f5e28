import { platform } from '#platform';
import type { GuestAssets, GuestManifest } from '../protocol.ts';

export type OnProgress = (loaded: number, total: number) => void;

const MANIFESTS = import.meta.glob<GuestManifest | undefined>('../*/manifest.ts', { import: 'manifest' });

export const GUEST_NAMES = Object.keys(MANIFESTS).map((path) => path.split('/')[1]);

/** All sandboxes of a page or process share these. */
const loads = new Map<string, { assets: Promise<GuestAssets>; listeners: Set<OnProgress> }>();

export async function loadManifest(name: string): Promise<GuestManifest> {
  const manifest = await MANIFESTS[`../${name}/manifest.ts`]();
  if (!manifest) throw new Error('it is not part of this build');
  return manifest;
}

async function fetchAssets(name: string, onProgress: OnProgress): Promise<GuestAssets> {
  const manifest = await loadManifest(name);
  const progress = new Map<string, readonly [number, number]>();
  const sum = (field: 0 | 1): number => [...progress.values()].reduce((total, pair) => total + pair[field], 0);
  const entries = Object.entries(manifest.assets).map(async ([key, url]) => {
    const bytes = await platform.loadAsset(url, (loaded, total) => {
      progress.set(key, [loaded, total]);
      onProgress(sum(0), sum(1));
    });
    return [key, key === 'wasm' ? await WebAssembly.compile(bytes as Uint8Array<ArrayBuffer>) : bytes] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** Loads a guest's files once. After a failure, the next call tries again. */
export function loadAssets(name: string, onProgress: OnProgress): Promise<GuestAssets> {
  let load = loads.get(name);
  if (!load) {
    const listeners = new Set<OnProgress>();
    const assets = fetchAssets(name, (loaded, total) => {
      for (const listener of listeners) listener(loaded, total);
    });
    assets.catch(() => loads.delete(name));
    load = { assets, listeners };
    loads.set(name, load);
  }
  const { assets, listeners } = load;
  listeners.add(onProgress);
  return assets.finally(() => listeners.delete(onProgress));
}
