/** A private line to something that the host started for the worker. */
export interface HostConnection {
  readonly port: MessagePort;
  /** Ends the thing at the other end, by force. */
  close(): void;
  /** Settles, with the cause, if the other end fails to load or dies. */
  readonly failed: Promise<string>;
}

/** What only the host can do: start a guest's worker or frame, run a custom command, reach an attached runtime. */
export interface HostServices {
  /** Rejects, with a message for the user, where the service cannot be had. */
  connect(service: string): Promise<HostConnection>;
  /** Tells the host's listeners of something, such as a runtime that is loading. `detail` must be cloneable. */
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
