// One program's tests: their root, their figures and their end.
import {
  FIGURES_MARK,
  headerOf,
  NO_FIGURES,
  type ReporterName,
  summaryOf,
  type TestFigures,
} from '../../testing/figures.ts';
import { launched } from '../launched.ts';
import { defer } from '../loop.ts';
import { sys } from '../natives.ts';
import { elapsedMs, process } from '../process.ts';
import { REPORTERS } from './reporters.ts';
import { running, Test, type TestObserver } from './tree.ts';

let figures: TestFigures = { ...NO_FIGURES, top: 0 };
let reporter: ReporterName;
let patterns: RegExp[];
let isChild = false;
let root: Test | undefined;
let hasBegun = false;
let unfinished = 0;

const print = (lines: string[]): void => sys('write', 1, lines.map((line) => `${line}\n`).join(''));

function failProgram(what: string, error: unknown): void {
  print(`${what}: ${error instanceof Error ? error.stack : error}`.split('\n').map((line) => `# ${line}`));
  process.exitCode = 1;
}

function outcomeOf({ skip, todo, failure }: Test): keyof TestFigures {
  if (skip) return 'skipped';
  if (todo) return 'todo';
  return failure ? 'fail' : 'pass';
}

const observer: TestObserver = {
  isWanted: ({ name, parent }) =>
    patterns.length === 0 ||
    patterns.some((pattern) => pattern.test(name)) ||
    (parent?.parent !== undefined && observer.isWanted(parent)),
  onStart(test) {
    if (!test.parent) return;
    unfinished++;
    print(REPORTERS[reporter].start(test));
  },
  onEnd(test) {
    const { parent, failure, todo, isSuite } = test;
    if (!parent) {
      root = undefined;
      if (failure && !test.children.some((child) => child.failure))
        failProgram('Failed outside of any test', failure.error);
      return;
    }
    if (failure && !todo) process.exitCode = 1;
    unfinished--;
    print(REPORTERS[reporter].end(test, parent.parent ? parent.children.indexOf(test) + 1 : ++figures.top));
    figures[isSuite ? 'suites' : 'tests']++;
    if (!isSuite) figures[outcomeOf(test)]++;
  },
};

function configure(): void {
  const { request, testFigures } = launched;
  reporter = request.testReporter;
  patterns = request.testNamePatterns.map((text) => {
    const [, source = text, flags] = /^\/(.*)\/([a-z]*)$/.exec(text) ?? [];
    return new RegExp(source, flags);
  });
  isChild = testFigures !== undefined;
  if (testFigures) figures = JSON.parse(testFigures);
}

function failRunning(error: unknown): void {
  const fail = [...running].at(-1);
  if (fail) fail(error);
  else failProgram('Failed outside of any test', error);
}

function begin(): void {
  hasBegun = true;
  configure();
  if (!isChild) sys('write', 1, headerOf(reporter));
  // What the script itself throws, before any test has started, still ends it.
  queueMicrotask(() => process.on('uncaughtException', failRunning).on('unhandledRejection', failRunning));
  process.on('beforeExit', () => {
    if (running.size === 0) return;
    defer(() => failRunning('Promise resolution is still pending but the event loop has already resolved'));
  });
  process.on('exit', () => {
    figures.cancelled += unfinished;
    if (unfinished > 0) process.exitCode ||= 1;
    sys(
      'write',
      1,
      isChild ? `${FIGURES_MARK}${JSON.stringify(figures)}\n` : summaryOf(reporter, figures, elapsedMs()),
    );
  });
}

/** Tests that are declared after all others have ended get a new root. */
export function currentRoot(): Test {
  if (root) return root;
  if (!hasBegun) begin();
  root = new Test(observer, undefined, ['', {}, undefined], true);
  // A module may declare tests for as long as it awaits.
  void root.run(Promise.resolve().then(() => launched.mainEnded));
  return root;
}
