/** JavaScript Promise Integration, by which running WebAssembly can await. Newer browsers have it. */
interface Jspi {
  Suspending: new (call: (...args: never[]) => unknown) => unknown;
  promising<Args extends unknown[], Result>(call: (...args: Args) => Result): (...args: Args) => Promise<Result>;
}

export const jspi = 'Suspending' in WebAssembly ? (WebAssembly as unknown as Jspi) : undefined;
