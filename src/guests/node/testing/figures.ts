// The counts and summary of a test run, shared by `node --test` and our `node:test`.

export type ReporterName = 'tap' | 'spec';

export const NO_FIGURES = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };

/** `top` counts the tests and suites that are inside no other. */
export type TestFigures = typeof NO_FIGURES & { top: number };

/**
 * `node --test` passes the figures so far to each file in this variable. The file prints the mark and the new figures
 * last.
 */
export const FIGURES_VARIABLE = 'NODE_TEST_CONTEXT';
export const FIGURES_MARK = '\0figures ';

export const headerOf = (reporter: ReporterName): string => (reporter === 'tap' ? 'TAP version 13\n' : '');

export function summaryOf(reporter: ReporterName, { top, ...figures }: TestFigures, ms: number): string {
  const lines = Object.entries({ ...figures, duration_ms: Math.round(ms) }).map(
    ([name, value]) => `${reporter === 'tap' ? '#' : 'ℹ'} ${name} ${value}\n`,
  );
  return (reporter === 'tap' ? `1..${top}\n` : '') + lines.join('');
}
