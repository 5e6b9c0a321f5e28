import { createPipe, Input, type Process, streamOf, type Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import {
  FIGURES_MARK,
  FIGURES_VARIABLE,
  headerOf,
  NO_FIGURES,
  type ReporterName,
  summaryOf,
  type TestFigures,
} from './figures.ts';

/** Passes on the file's output, and gives its status and the figures after it. */
function* runFile(proc: Process, argv: string[], before: TestFigures): Task<[number, TestFigures]> {
  const { reader, writer } = createPipe();
  const input = new Input(proc, proc.adopt(reader), '-');
  const env = new Map(proc.env).set(FIGURES_VARIABLE, JSON.stringify(before));
  const child = proc.spawn(argv, { env, stdin: streamOf(NO_BYTES), stdout: writer });
  let after = before;
  for (let line = yield* input.readLine(); line !== null; line = yield* input.readLine()) {
    const [text, figures] = line.split(FIGURES_MARK);
    if (figures) after = JSON.parse(figures);
    if (text !== '') proc.stdout.print(text.endsWith('\n') ? text : `${text}\n`);
  }
  input.close();
  return [yield* proc.wait(child), after];
}

/** `node --test`: each file runs in a process of its own, with `flags` for node. */
export function* runTestFiles(
  proc: Process,
  paths: readonly string[],
  reporter: ReporterName,
  flags: readonly string[],
): Task<number> {
  const startedAt = performance.now();
  let figures: TestFigures = { ...NO_FIGURES, top: 0 };
  let failed = false;
  proc.stdout.print(headerOf(reporter));
  for (const path of paths) {
    const before = figures;
    const [status, after] = yield* runFile(
      proc,
      ['/usr/bin/node', `--test-reporter=${reporter}`, ...flags, path],
      before,
    );
    figures = { ...after };
    failed ||= status !== 0;
    // The file itself counts as a test if it declares none, or if it fails although none of its tests did.
    if (after.top > before.top && (status === 0 || after.fail > before.fail)) continue;
    figures.tests++;
    figures.top++;
    figures[status === 0 ? 'pass' : 'fail']++;
    const tap = `# Subtest: ${path}\n${status === 0 ? 'ok' : 'not ok'} ${figures.top} - ${path}`;
    proc.stdout.print(`${reporter === 'tap' ? tap : `${status === 0 ? '✔' : '✖'} ${path}`}\n`);
  }
  proc.stdout.print(summaryOf(reporter, figures, performance.now() - startedAt));
  return failed ? 1 : 0;
}
