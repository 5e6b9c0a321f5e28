import { inspect } from 'node-inspect-extracted';
import type { Test } from './tree.ts';

/** Each function gives lines to print. */
interface Reporter {
  start(test: Test): string[];
  end(test: Test, number: number): string[];
}

const indented = (indent: string, text: string): string[] => text.split('\n').map((line) => indent + line);

function directiveOf({ skip, todo }: Test): string {
  const reason = skip || todo;
  return reason ? ` # ${skip ? 'SKIP' : 'TODO'}${reason === true ? '' : ` ${reason}`}` : '';
}

function yamlOf(error: unknown): string[] {
  const fields: Partial<Record<string, unknown>> = error instanceof Error ? { ...error, name: error.name } : {};
  const text = (key: string, value: string): string[] =>
    value.includes('\n') ? [`${key}: |-`, ...indented('  ', value)] : [`${key}: ${inspect(value)}`];
  const stack = error instanceof Error ? (error.stack?.match(/(?<=^ {4}at ).*/gm) ?? []) : [];
  return [
    ...text('error', error instanceof Error ? error.message : String(error)),
    ...['code', 'name', 'expected', 'actual', 'operator'].flatMap((key) =>
      key in fields ? `${key}: ${inspect(fields[key], { breakLength: Infinity, depth: 6 })}` : [],
    ),
    ...(stack.length > 0 ? ['stack: |-', ...indented('  ', stack.join('\n'))] : []),
  ];
}

const tap: Reporter = {
  start: ({ name, depth }) => indented('    '.repeat(depth), `# Subtest: ${name}`),
  end(test, number) {
    const { name, failure, children, isSuite, durationMs, diagnostics, depth } = test;
    const details = [
      '---',
      `duration_ms: ${durationMs}`,
      ...(isSuite ? ["type: 'suite'"] : []),
      ...(failure ? yamlOf(failure.error) : []),
      '...',
    ];
    const lines = [
      ...(children.length > 0 ? [`    1..${children.length}`] : []),
      `${failure ? 'not ok' : 'ok'} ${number} - ${name.replace(/[\\#]/g, '\\$&')}${directiveOf(test)}`,
      ...indented('  ', details.join('\n')),
      ...diagnostics.map((message) => `# ${message}`),
    ];
    return indented('    '.repeat(depth), lines.join('\n'));
  },
};

function symbolOf({ failure, skip }: Test): string {
  if (failure) return '✖';
  return skip ? '﹣' : '✔';
}

const spec: Reporter = {
  start: ({ name, isSuite, depth }) => (isSuite ? indented('  '.repeat(depth), `▶ ${name}`) : []),
  end(test) {
    const { name, failure, durationMs, diagnostics, depth } = test;
    const lines = [
      `${symbolOf(test)} ${name} (${durationMs}ms)${directiveOf(test)}`,
      ...(failure && typeof failure.error !== 'string' ? indented('  ', `${inspect(failure.error)}\n`) : []),
      ...diagnostics.map((message) => `ℹ ${message}`),
    ];
    return indented('  '.repeat(depth), lines.join('\n'));
  },
};

export const REPORTERS = { tap, spec };
