import { settle } from '../../kernel/index.ts';
import { getText } from '../state/read.ts';
import type { CompiledCommand } from '../state/shell.ts';

const BASH_FORMAT = '\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS';
const POSIX_FORMAT = 'real %2R\nuser %2U\nsys %2S';

/** A duration as `1.250` or, in the long form, `0m1.250s`. */
export function formatDuration(ms: number, digits: number, long: boolean): string {
  const seconds = (Math.floor((long ? ms % 60_000 : ms) / 10 ** (3 - digits)) / 10 ** digits).toFixed(digits);
  return long ? `${Math.floor(ms / 60_000)}m${seconds}s` : seconds;
}

export function compileTimed(portable: boolean, body: CompiledCommand): CompiledCommand {
  return function* (sh) {
    const cpuMs = (): number => sh.proc.cpuMs + sh.proc.childrenCpuMs;
    const started = { real: performance.now(), cpu: cpuMs() };
    const status = yield* settle(body(sh));
    const real = performance.now() - started.real;
    const times: Record<string, number> = { R: real, U: Math.min(real, cpuMs() - started.cpu), S: 0 };
    const format = portable ? POSIX_FORMAT : (getText(sh, 'TIMEFORMAT') ?? BASH_FORMAT);
    const report = format.replace(/%(?:[%P]|(\d?)(l?)([RUS]))/g, (all, digits, long, letter) => {
      if (letter) return formatDuration(times[letter], Math.min(Number(digits || 3), 3), long === 'l');
      return all === '%%' ? '%' : ((100 * times.U) / (real || 1)).toFixed(2);
    });
    if (format) sh.proc.printError(`${report}\n`);
    return status;
  };
}
