import { longNames, type OptionSpec, type OptionTable } from './options.ts';

/** What `--help` and the command reference say about a command. */
export interface Manual {
  readonly name: string;
  /** One sentence. */
  readonly summary: string;
  /** What follows the name in the usage line. */
  readonly usage?: string;
  readonly options?: OptionTable;
  /** More to say, such as the syntax of an operand. */
  readonly notes?: string;
  /** The real tool's options that this one lacks. */
  readonly missing?: readonly string[];
  /** How it behaves otherwise than the real tool, in a sentence or two for each difference. */
  readonly deviations?: readonly string[];
}

export const usageLine = ({ name, usage = '[OPTION]... [FILE]...' }: Manual): string => `${name} ${usage}`.trimEnd();

/** An option as `--help` lists it: `-n, --lines=NUM`. */
export function spellOption(key: string, spec: OptionSpec): string {
  const long = longNames(key, spec).map((name) => `--${name}`);
  const names = [...[...(spec.short ?? '')].map((letter) => `-${letter}`), ...long].join(', ');
  if (!spec.value) return names;
  if (spec.implied !== undefined) return `${names}[${long.length > 0 ? '=' : ''}${spec.value}]`;
  return `${names}${long.length > 0 ? '=' : ' '}${spec.value}`;
}

export const explainOption = ({ help, choices }: OptionSpec): string =>
  choices ? `${help} (${choices.join(', ')})` : help;

const HELP_COLUMN = 30;

export function formatHelp(manual: Manual): string {
  const rows = Object.entries(manual.options ?? {}).map(([key, spec]) => {
    const left = `  ${spec.short ? '' : '    '}${spellOption(key, spec)}  `;
    const lead = left.length > HELP_COLUMN ? `${left.trimEnd()}\n${' '.repeat(HELP_COLUMN)}` : left.padEnd(HELP_COLUMN);
    return lead + explainOption(spec);
  });
  const missing = manual.missing && `Not supported: ${manual.missing.join(', ')}`;
  const deviations = manual.deviations && ['Differences:', ...manual.deviations].join('\n  ');
  const sections = [
    `Usage: ${usageLine(manual)}\n${manual.summary}`,
    rows.join('\n'),
    manual.notes,
    deviations,
    missing,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
