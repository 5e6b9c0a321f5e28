// `node:test`.
import { MockTracker } from './mock.ts';
import { currentRoot } from './runner.ts';
import { type Body, declarationOf, type HookName, type Test, TestContext, type TestOptions } from './tree.ts';

/** The suite whose function runs now. */
let suite: Test | undefined;

const declareTest = (args: unknown[], more?: TestOptions): Promise<void> => {
  const ended = (suite ?? currentRoot()).add(declarationOf(args, more), false)[1];
  // A suite's tests wait for its function, which must therefore not wait for them.
  return suite ? Promise.resolve() : ended;
};

function declareSuite(args: unknown[], more?: TestOptions): Promise<void> {
  const declaration = declarationOf(args, more);
  const outer = suite;
  const [inner, ended] = (outer ?? currentRoot()).add(declaration, true);
  suite = inner;
  inner.declared = new Promise((resolve) => resolve(inner.skip || declaration[2]?.(new TestContext(inner), () => {})));
  // The suite reports it, when its turn comes.
  inner.declared.catch(() => {});
  suite = outer;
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
  (name: HookName) =>
  (body: Body): void =>
    void (suite ?? currentRoot()).hooks[name].push(body);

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
