// What passes between the host and a guest's worker. The worker's calls on the kernel are in kernel/syscalls/.

/** A guest's large files. One that is named `wasm` arrives compiled. */
export type GuestAssets = Record<string, Uint8Array | WebAssembly.Module>;

/** What each guest's `manifest.ts` exports as `manifest`. A build that leaves the guest out exports none. */
export interface GuestManifest {
  /** The URL of each asset. */
  readonly assets: Readonly<Record<string, string>>;
  /**
   * For a guest that runs its programs on the browser's own engine: loads the script that does so, in a sandboxed frame
   * and without the assets. Where no such frame can start, the guest runs from `guest.ts` as any other.
   */
  readonly framed?: () => Promise<string>;
}

export interface BootRequest {
  readonly name: string;
  readonly assets: GuestAssets;
  readonly port: MessagePort;
}

/** The worker's one message to the host. `derived` joins the assets of later workers, to spare them the work. */
export interface BootReport {
  readonly derived?: GuestAssets;
  readonly failure?: string;
}

export interface GuestProgress {
  readonly name: string;
  readonly state: 'loading' | 'ready' | 'failed';
  readonly loaded: number;
  /** In bytes; 0 where the server does not say. */
  readonly total: number;
}

export const guestService = (name: string): string => `guest:${name}`;
