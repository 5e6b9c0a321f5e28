// How ls, du and df show sizes and times.
import { CommandError, type Environment, matchChoice } from '../../kernel/index.ts';
import { humanSize, parseSize } from '../../text/sizes.ts';

export interface SizeUnit {
  /** Absent where each size picks a unit of its own. */
  readonly bytes?: number;
  format(bytes: number): string;
}

export const blocksOf = (bytes: number, suffix = ''): SizeUnit => ({
  bytes,
  format: (size) => Math.ceil(size / bytes) + suffix,
});
export const humanUnit = (base: 1000 | 1024): SizeUnit => ({ format: (size) => humanSize(size, base) });

/** The unit that -h or --si asks for, if either was given. */
export function humanUnitFor(flags: { humanReadable: boolean; si: boolean }): SizeUnit | undefined {
  if (flags.humanReadable) return humanUnit(1024);
  return flags.si ? humanUnit(1000) : undefined;
}

/** A unit without a number, such as `M`, is also printed after each size. */
function findUnit(text: string): SizeUnit | undefined {
  if (text === 'human-readable' || text === 'si') return humanUnit(text === 'si' ? 1000 : 1024);
  const spelled = text.replace(/^'/, '').replace(/[kmgt]/, (letter) => letter.toUpperCase());
  const bytes = parseSize(spelled);
  return bytes ? blocksOf(bytes, /^\d/.test(spelled) ? '' : spelled.replace('KB', 'kB')) : undefined;
}

export function readUnit(text: string): SizeUnit {
  const unit = findUnit(text);
  if (!unit) throw new CommandError(`invalid --block-size argument '${text}'`);
  return unit;
}

/** The unit that `LS_BLOCK_SIZE` and its like ask for. */
export const unitFromEnvironment = (env: Environment, command: string): SizeUnit | undefined =>
  findUnit(env.get(`${command.toUpperCase()}_BLOCK_SIZE`) ?? env.get('BLOCK_SIZE') ?? '');

export const FULL_TIME = '%Y-%m-%d %H:%M:%S.%N %z';

const TIME_STYLES = {
  'full-iso': [FULL_TIME, FULL_TIME],
  'long-iso': ['%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M'],
  iso: ['%Y-%m-%d ', '%m-%d %H:%M'],
  locale: ['%b %e  %Y', '%b %e %H:%M'],
};

/** The formats for old times and for recent ones. */
export function readTimeStyle(text: string): string[] {
  if (text.startsWith('posix-')) return readTimeStyle(text.slice('posix-'.length));
  const [old, recent = old] = text.slice(1).split('\n');
  if (text.startsWith('+')) return [old, recent];
  return TIME_STYLES[matchChoice(text, ['full-iso', 'long-iso', 'iso', 'locale'], 'time style')];
}
