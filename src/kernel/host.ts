/** A message channel from the engine to something that the host started for it, such as a guest's worker. */
export interface HostConnection {
  readonly port: MessagePort;
  /** Ends the worker, frame or command at the other end at once. Whoever called `connect` must call this. */
  close(): void;
  /** Settles, with the cause, if the other end fails to load or dies. */
  readonly failed: Promise<string>;
}

/** What only the host can do: start a guest's worker or frame, run a custom command, reach WebContainer. */
export interface HostServices {
  /** Rejects, with a message for the user, where the service cannot be had. */
  connect(service: string): Promise<HostConnection>;
  /** Tells the host's listeners of something, such as a guest that is loading. `detail` must be cloneable. */
  emit(event: string, detail: unknown): void;
}

/** The service through which a request leaves the sandbox. */
export const FETCH_SERVICE = 'fetch';

/** The part of the `network` option that the kernel knows. */
export interface NetworkRules {
  /** The URL prefixes that commands may fetch. */
  readonly allow: readonly string[];
  /** The allowed methods; GET and HEAD by default. */
  readonly methods?: readonly string[];
}

export interface NetworkOptions extends NetworkRules {
  /** Headers that the host adds to each request, by URL prefix. Scripts never see them. */
  readonly headers?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** Makes the requests in the place of the global `fetch`, for a proxy or a cache. It must not follow redirects. */
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>;
}
