import { quoteIfNeeded } from '../../text/quote.ts';

/** For a missing program that has a counterpart here: the command to type instead. */
export function substituteFor([program, subcommand, ...rest]: readonly string[]): string | undefined {
  if (program !== 'uv') return undefined;
  const words = rest.map(quoteIfNeeded).join(' ');
  if (subcommand === 'pip') return `pip ${words}`;
  if (subcommand === 'venv') return `python3 -m venv ${rest.length === 1 ? words : '.venv'}`;
  if (subcommand === 'add') return `pip install ${words}`;
  if (subcommand !== 'run') return 'pip install -e .';
  return `pip install -e .; ${rest[0]?.endsWith('.py') ? 'python3 ' : ''}${words}`;
}
