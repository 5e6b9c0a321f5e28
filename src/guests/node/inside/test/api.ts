// `node:test`.
import { AsyncLocalStorage } from '../builtins/async-hooks.ts';
import { MockTracker } from './mock.ts';
import { currentRoot } from './runner.ts';
import { declarationOf, type Test, type TestBody, TestContext, type TestHookName, type TestOptions } from './tree.ts';

/** The suite whose function runs now, even after an `await`. */
const declaring = new AsyncLocalStorage<Test>();

function declareTest(args: unknown[], more?: TestOptions): Promise<void> {
  const suite = declaring.getStore();
  const ended = declaring.exit(() => (suite ?? currentRoot()).add(declarationOf(args, more), false)[1]);
  // A suite's tests wait for its function, which must therefore not wait for them.
  return suite ? Promise.resolve() : ended;
}

function declareSuite(args: unknown[], more?: TestOptions): Promise<void> {
  const declaration = declarationOf(args, more);
  const outer = declaring.getStore();
  const [inner, ended] = declaring.exit(() => (outer ?? currentRoot()).add(declaration, true));
  const declare = (): unknown => inner.skip || declaration[2]?.(new TestContext(inner), () => {});
  inner.declared = new Promise((resolve) => resolve(declaring.run(inner, declare)));
  // The suite reports a failure when it runs, so this must not count as an unhandled rejection.
  inner.declared.catch(() => {});
  return outer ? Promise.resolve() : ended;
}

function withVariants(declare: typeof declareTest) {
  const variant =
    (more?: TestOptions) =>
    (...args: unknown[]) =>
      declare(args, more);
  // As in Node, `only` does nothing without a flag.
  return Object.assign(variant(), { skip: variant({ skip: true }), todo: variant({ todo: true }), only: variant() });
}

const hook =
  (name: TestHookName) =>
  (body: TestBody): void =>
    void (declaring.getStore() ?? currentRoot()).hooks[name].push(body);

const test = withVariants(declareTest);
const describe = withVariants(declareSuite);

export const testModule = Object.assign(test, {
  test,
  it: test,
  describe,
  suite: describe,
  before: hook('before'),
  after: hook('after'),
  beforeEach: hook('beforeEach'),
  afterEach: hook('afterEach'),
  mock: new MockTracker(),
});
