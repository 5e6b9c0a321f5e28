// Stack traces and call sites as Node gives them, from those of either engine.
import { evaluate } from './natives.ts';

type Prepare = (error: Error, sites: NodeJS.CallSite[]) => unknown;
/** QuickJS has only some of V8's methods. */
type EngineSite = Partial<NodeJS.CallSite>;

const INTERNAL = 'node:internal';
/** By the name that the engine knows: each script's own name, and how much was put before its first line. */
const scripts = new Map<string, { readonly name: string; readonly headLength: number }>();

/** Runs a script so that its frames show `name`, and the columns that `body` has by itself. */
export function runScript(name: string, head: string, body: string): unknown {
  const label = labelScript(name, head.length);
  return evaluate(head + body, label);
}

/** Gives the name for a script's `sourceURL`, which can hold neither spaces nor quotes. */
export function labelScript(name: string, headLength: number): string {
  const label = name.replace(/[\s'"]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  scripts.set(label, { name, headLength });
  return label;
}

class CallSite {
  readonly #site: EngineSite;
  readonly #label: string | undefined;

  constructor(site: EngineSite) {
    this.#site = site;
    this.#label = (site.getScriptNameOrSourceURL?.() ?? site.getFileName?.()) || undefined;
  }

  getFileName(): string | undefined {
    const label = this.#label;
    if (label === undefined || this.isNative()) return undefined;
    return scripts.get(label)?.name ?? (label.startsWith('blob:') ? INTERNAL : label);
  }

  getScriptNameOrSourceURL(): string | undefined {
    return this.getFileName();
  }

  getLineNumber(): number | null {
    return this.#site.getLineNumber?.() ?? null;
  }

  getColumnNumber(): number | null {
    const column = this.#site.getColumnNumber?.() ?? null;
    const headLength = this.getLineNumber() === 1 ? (scripts.get(this.#label ?? '')?.headLength ?? 0) : 0;
    return column && Math.max(1, column - headLength);
  }

  getFunctionName(): string | null {
    const name = this.#site.getFunctionName?.();
    return !name || name === 'eval' || name.startsWith('<') ? null : name;
  }

  isEval(): boolean {
    return !this.#label && this.#site.isEval?.() === true;
  }

  getEvalOrigin(): string | undefined {
    return this.isEval() ? this.#site.getEvalOrigin?.() : undefined;
  }

  isNative(): boolean {
    return this.#site.isNative?.() ?? false;
  }

  isToplevel(): boolean {
    return this.#site.isToplevel?.() ?? true;
  }

  isConstructor(): boolean {
    return this.#site.isConstructor?.() ?? false;
  }

  isAsync(): boolean {
    return this.#site.isAsync?.() ?? false;
  }

  getTypeName(): string | null {
    return this.#site.getTypeName?.() ?? null;
  }

  toString(): string {
    const [file, name, type] = [this.getFileName(), this.getFunctionName(), this.getTypeName()];
    const place = file ? `${file}:${this.getLineNumber()}:${this.getColumnNumber()}` : '<anonymous>';
    let owner = '';
    if (this.isConstructor()) owner = 'new ';
    else if (type && type !== 'Generator' && !this.isToplevel()) owner = `${type}.`;
    const title = owner || name ? `${owner}${name ?? '<anonymous>'} (${place})` : place;
    return this.isAsync() ? `async ${title}` : title;
  }

  static {
    const passedOn =
      'getThis getFunction getMethodName getPosition getPromiseIndex getEnclosingLineNumber getEnclosingColumnNumber getScriptHash isPromiseAll';
    for (const name of passedOn.split(' ')) {
      function value(this: CallSite): unknown {
        return Reflect.get(this.#site, name)?.call(this.#site);
      }
      Object.defineProperty(CallSite.prototype, name, { value, writable: true, configurable: true });
    }
  }
}

/** The commonest of QuickJS's messages, as V8 words them. */
const reword = (message: string): string =>
  message
    .replace(/^cannot read property '(.*)' of (null|undefined)$/, "Cannot read properties of $2 (reading '$1')")
    .replace(/^cannot set property '(.*)' of (null|undefined)$/, "Cannot set properties of $2 (setting '$1')");

/** Starts with the message, and lists only the program's own frames. */
const listFrames: Prepare = (error, sites) => {
  const own = sites.filter((site) => !site.isNative() && site.getFileName() !== INTERNAL);
  const hasPlace = own.some((site) => site.getFileName());
  return (
    Error.prototype.toString.call(error) + (hasPlace ? own : [INTERNAL]).map((site) => `\n    at ${site}`).join('')
  );
};

/** What the engine calls in the place of a program's `Error.prepareStackTrace`. */
const adapters = new WeakMap<Prepare, Prepare>();

function adapt(prepare: Prepare): Prepare {
  const adapter: Prepare =
    adapters.get(prepare) ??
    ((error, sites) => {
      if (error instanceof TypeError && String(error.message).startsWith('cannot '))
        error.message = reword(error.message);
      const amended = sites.map((site) => (site instanceof CallSite ? site : new CallSite(site)));
      return prepare(error, amended as unknown as NodeJS.CallSite[]);
    });
  adapters.set(prepare, adapter).set(adapter, adapter);
  return adapter;
}

let current = adapt(listFrames);

export function installStackTraces(): void {
  // The frames of inside/ count against the limit before they are left out, so it is above Node's 10.
  Error.stackTraceLimit = 16;
  // QuickJS keeps the function that it is given here, and V8 reads the property each time.
  Error.prepareStackTrace = (error, sites) => current(error, sites);
  Object.defineProperty(Error, 'prepareStackTrace', {
    configurable: true,
    get: () => current,
    set(prepare: unknown) {
      current = adapt(typeof prepare === 'function' ? (prepare as Prepare) : listFrames);
    },
  });
}

/** The file of the program's code that is running now, if a frame tells. */
export function callingFile(): string | undefined {
  const outer = current;
  current = adapt((_error, sites) =>
    sites.map((site) => site.getFileName()).find((file) => /^(\/|file:)/.test(file ?? '')),
  );
  try {
    return new Error().stack;
  } finally {
    current = outer;
  }
}
