// Tests and suites, and how one runs.
import { assert } from '../builtins/assert.ts';
import { timers } from '../builtins/timers.ts';
import { MockTracker } from './mock.ts';

export type TestBody = (context: TestContext, done: (error?: unknown) => void) => unknown;
export type TestHookName = 'before' | 'after' | 'beforeEach' | 'afterEach';

export interface TestOptions {
  readonly skip?: boolean | string;
  readonly todo?: boolean | string;
  readonly timeout?: number;
  readonly plan?: number;
}

export type TestDeclaration = readonly [name: string, options: TestOptions, body: TestBody | undefined];

/** Sorts out `(name?, options?, body?)`. */
export function declarationOf(args: unknown[], more?: TestOptions): TestDeclaration {
  const body = args.find((arg) => typeof arg === 'function') as TestBody | undefined;
  const options = args.find((arg) => typeof arg === 'object') as TestOptions | undefined;
  return [typeof args[0] === 'string' ? args[0] : body?.name || '<anonymous>', { ...options, ...more }, body];
}

export interface TestObserver {
  isWanted(test: Test): boolean;
  onStart(test: Test): void;
  onEnd(test: Test): void;
}

/** The bodies and hooks that run now, each with the function that fails it from outside. */
export const running = new Set<(error: unknown) => void>();

export class Test {
  readonly name: string;
  readonly parent: Test | undefined;
  readonly isSuite: boolean;
  readonly children: Test[] = [];
  readonly diagnostics: string[] = [];
  readonly hooks: Record<TestHookName, TestBody[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly mock = new MockTracker();
  skip: TestOptions['skip'];
  todo: TestOptions['todo'];
  failure: { readonly error: unknown } | undefined;
  durationMs = 0;
  /** How many assertions and subtests it has promised, and how many assertions it has made. */
  plan: number | undefined;
  assertions = 0;
  /** A suite's tests wait for this: the end of the function that declares them. */
  declared: Promise<unknown> | undefined;
  readonly #observer: TestObserver;
  readonly #body: TestBody | undefined;
  readonly #timeout: number | undefined;
  readonly #context: TestContext = new TestContext(this);
  #unprepared: Test['failure'];
  #queue: Promise<void>;
  #open = (): void => {};

  constructor(
    observer: TestObserver,
    parent: Test | undefined,
    [name, options, body]: TestDeclaration,
    isSuite: boolean,
  ) {
    this.#observer = observer;
    this.parent = parent;
    this.name = name;
    this.isSuite = isSuite;
    this.skip = options.skip;
    this.todo = options.todo;
    this.plan = options.plan;
    this.#body = isSuite ? undefined : body;
    this.#timeout = options.timeout;
    this.#queue = new Promise((resolve) => {
      this.#open = resolve;
    });
  }

  get depth(): number {
    return this.parent?.parent ? this.parent.depth + 1 : 0;
  }

  /** Children run one at a time, in order. */
  add(declaration: TestDeclaration, isSuite: boolean): [Test, Promise<void>] {
    const child = new Test(this.#observer, this, declaration, isSuite);
    this.children.push(child);
    this.#queue = this.#queue.then(() => child.run());
    return [child, this.#queue];
  }

  /** More children may be added until `filled` settles. */
  async run(filled?: Promise<unknown>): Promise<void> {
    const start = Date.now();
    if (!this.isSuite && !this.#observer.isWanted(this)) this.skip ||= 'test name does not match pattern';
    this.#observer.onStart(this);
    if (!this.skip) {
      if (this.parent) this.failure = await this.parent.#prepare();
      if (!this.failure) await this.#attempt([() => this.declared, ...this.#inherited('beforeEach')]);
      this.#unprepared = this.failure;
      this.#open();
      if (this.#body && !this.failure) await this.#attempt([this.#body]);
      await filled;
      await this.#childrenEnded();
      const count = this.assertions + this.children.length;
      if (count !== (this.plan ?? count))
        this.failure ??= { error: `plan expected ${this.plan} assertions but received ${count}` };
      await this.#attempt([...this.#inherited('afterEach'), ...this.hooks.after]);
      this.mock.restoreAll();
    }
    const failed = this.children.filter((child) => child.failure && !child.todo).length;
    if (failed > 0) this.failure ??= { error: `${failed} subtest${failed > 1 ? 's' : ''} failed` };
    this.durationMs = Date.now() - start;
    this.#observer.onEnd(this);
  }

  /** Waits for all children, including those that are added during the wait. */
  async #childrenEnded(): Promise<void> {
    let awaited: Promise<void> | undefined;
    while (awaited !== this.#queue) {
      awaited = this.#queue;
      await awaited;
    }
  }

  /** Runs the `before` hooks that have not run yet, and gives the failure that keeps children from running. */
  async #prepare(): Promise<Test['failure']> {
    const { failure } = this;
    await this.#attempt(this.hooks.before.splice(0));
    if (this.failure !== failure) this.#unprepared = this.failure;
    return this.#unprepared;
  }

  #inherited(name: 'beforeEach' | 'afterEach'): TestBody[] {
    const levels: TestBody[][] = [];
    for (let above = this.parent; above && !this.isSuite; above = above.parent) levels.push(above.hooks[name]);
    return (name === 'beforeEach' ? levels.reverse() : levels).flat();
  }

  async #attempt(bodies: readonly TestBody[]): Promise<void> {
    for (const body of bodies) {
      let timer: unknown;
      let fail = (_error: unknown): void => {};
      try {
        await new Promise((resolve, reject) => {
          fail = reject;
          running.add(fail);
          const ms = this.#timeout;
          if (ms && ms < Infinity) timer = timers.setTimeout(() => reject(`test timed out after ${ms}ms`), ms);
          const result = body.call(this.#context, this.#context, (error) =>
            error ? reject(error) : resolve(undefined),
          );
          Promise.resolve(result).then(() => body.length < 2 && resolve(undefined), reject);
        });
      } catch (error) {
        this.failure ??= { error };
      } finally {
        running.delete(fail);
        timers.clearTimeout(timer);
      }
    }
  }
}

/** What a test's function is given. */
export class TestContext {
  readonly #test: Test;

  constructor(test: Test) {
    this.#test = test;
  }

  get name(): string {
    return this.#test.name;
  }

  get mock(): MockTracker {
    return this.#test.mock;
  }

  get assert(): object {
    const counted = Object.entries(assert).map(([name, check]) => [
      name,
      (...args: unknown[]) => {
        this.#test.assertions++;
        return Reflect.apply(check as () => unknown, assert, args);
      },
    ]);
    return Object.fromEntries(counted);
  }

  plan(count: number): void {
    this.#test.plan = count;
  }

  test(...args: unknown[]): Promise<void> {
    return this.#test.add(declarationOf(args), false)[1];
  }

  diagnostic(message: string): void {
    this.#test.diagnostics.push(message);
  }

  skip(reason?: string): void {
    this.#test.skip = reason ?? true;
  }

  todo(reason?: string): void {
    this.#test.todo = reason ?? true;
  }

  after(hook: TestBody): void {
    this.#test.hooks.after.push(hook);
  }

  beforeEach(hook: TestBody): void {
    this.#test.hooks.beforeEach.push(hook);
  }

  afterEach(hook: TestBody): void {
    this.#test.hooks.afterEach.push(hook);
  }
}
