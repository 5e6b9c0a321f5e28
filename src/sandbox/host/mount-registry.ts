import type { Claim, ClaimChange, MountRequest } from '../mounts/protocol.ts';

/** Each mount's claims by its path, as a store or a snapshot keeps them. */
export type SavedClaims = readonly (readonly [mount: string, claims: readonly (readonly [string, Claim])[]])[];

/** What the host remembers of mounts, so that another engine, a fork or a later visit can go on from there. */
export class MountRegistry {
  readonly active = new Map<string, MountRequest>();
  /** Hears that `saved` has changed. */
  onChange = (): void => {};
  /** The claims by mount path. Saved claims stay here until their folder is mounted again. */
  readonly #claims = new Map<string, Map<string, Claim>>();

  get saved(): SavedClaims {
    return [...this.#claims]
      .filter(([path]) => this.active.get(path)?.access !== 'delete')
      .map(([path, claims]) => [path, [...claims]]);
  }

  get requests(): MountRequest[] {
    return [...this.active.values()].map((request) => ({ ...request, claims: this.claimsAt(request.path) }));
  }

  load(saved: SavedClaims): void {
    for (const [path, claims] of saved) this.#claims.set(path, new Map(claims));
    this.onChange();
  }

  claimsAt(path: string): MountRequest['claims'] {
    const claims = this.#claims.get(path);
    return claims && [...claims];
  }

  add(request: MountRequest): void {
    this.active.set(request.path, request);
    if (!this.#claims.has(request.path)) this.load([[request.path, []]]);
  }

  take(changes: readonly ClaimChange[]): void {
    for (const [path, below, claim] of changes) {
      if (below === undefined) {
        this.active.delete(path);
        this.#claims.delete(path);
      } else if (!claim) this.#claims.get(path)?.delete(below);
      else this.#claims.set(path, (this.#claims.get(path) ?? new Map()).set(below, claim));
    }
    this.onChange();
  }
}
