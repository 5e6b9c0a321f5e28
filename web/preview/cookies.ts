/** The cookies of the sandbox's localhost. It keeps no paths, domains or times. */
export class CookieJar {
  readonly #pairs = new Map<string, string>();

  /** Takes the value of a Set-Cookie header. */
  take(text: string): void {
    const [, name, value] = /^\s*([^=;]+?)\s*=\s*([^;]*)/.exec(text) ?? [];
    if (!name) return;
    const [, maxAge] = /;\s*max-age=(-?\d+)/i.exec(text) ?? [];
    const [, expires = ''] = /;\s*expires=([^;]+)/i.exec(text) ?? [];
    if (maxAge ? Number(maxAge) <= 0 : Date.parse(expires) <= Date.now()) this.#pairs.delete(name);
    else this.#pairs.set(name, value);
  }

  header(): string {
    return [...this.#pairs].map((pair) => pair.join('=')).join('; ');
  }
}
