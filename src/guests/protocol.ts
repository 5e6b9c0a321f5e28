// What passes between the host and a guest's worker. The worker's calls on the kernel are in kernel/syscalls/.

/** A guest's large files, by name. The asset named `wasm` arrives compiled, and the others as bytes. */
export type GuestAssets = Record<string, Uint8Array | WebAssembly.Module>;

/** What each guest's `manifest.ts` exports as `manifest`. A build that leaves the guest out exports none. */
export interface GuestManifest {
  /** The URL of each asset. */
  readonly assets: Readonly<Record<string, string>>;
  /**
   * For a guest that runs programs on the browser's JavaScript engine: loads the script for a sandboxed frame's worker,
   * which gets no assets. Where no such frame can start, the guest runs from its `guest.ts`.
   */
  readonly framed?: () => Promise<string>;
}

/** The host's only message to a guest's worker. `port` leads to the kernel. */
export interface GuestBootRequest {
  readonly name: string;
  readonly assets: GuestAssets;
  readonly port: MessagePort;
}

/** The worker's only message to the host. `derived` is added to the assets of later workers, to save them work. */
export interface GuestBootReport {
  readonly derived?: GuestAssets;
  readonly failure?: string;
}

/** How far a guest has loaded. The sandbox's `runtime` event carries this. */
export interface GuestProgress {
  readonly name: string;
  readonly state: 'loading' | 'ready' | 'failed';
  readonly loaded: number;
  /** In bytes; 0 where the server does not say. */
  readonly total: number;
}

export const guestService = (name: string): string => `guest:${name}`;
