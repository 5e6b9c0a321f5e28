const STANDARD =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG ' +
  'XCPU XFSZ VTALRM PROF WINCH IO PWR SYS';

const realTimeName = (offset: number): string =>
  (offset < 16 ? `RTMIN+${offset}` : `RTMAX-${30 - offset}`).replace(/[-+]0$/, '');

/** Linux's signal names by number, without `SIG`. */
export const SIGNAL_NAMES: ReadonlyMap<number, string> = new Map([
  ...STANDARD.split(' ').map((name, i) => [i + 1, name] as const),
  ...Array.from({ length: 31 }, (_, i) => [34 + i, realTimeName(i)] as const),
]);

export const SIGHUP = 1;
export const SIGINT = 2;
export const SIGQUIT = 3;
export const SIGKILL = 9;
export const SIGPIPE = 13;
export const SIGALRM = 14;
export const SIGTERM = 15;
export const SIGCHLD = 17;
export const SIGCONT = 18;
export const SIGSTOP = 19;
export const SIGTSTP = 20;

/** Reads `9`, `kill` or `SIGKILL`. 0 is the signal that only tests whether a process exists. */
export function parseSignal(text: string): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= 64 ? Number(text) : undefined;
  const wanted = text.toUpperCase().replace(/^SIG/, '');
  for (const [signal, name] of SIGNAL_NAMES) if (name === wanted) return signal;
  return undefined;
}

export function defaultAction(signal: number): 'end' | 'stop' | 'ignore' {
  if (signal >= SIGSTOP && signal <= 22) return 'stop';
  return [0, SIGCHLD, SIGCONT, 23, 28].includes(signal) ? 'ignore' : 'end';
}

const DESCRIPTIONS = new Map([
  [SIGHUP, 'Hangup'],
  [SIGINT, 'Interrupt'],
  [SIGQUIT, 'Quit'],
  [6, 'Aborted'],
  [SIGKILL, 'Killed'],
  [10, 'User defined signal 1'],
  [11, 'Segmentation fault'],
  [12, 'User defined signal 2'],
  [SIGPIPE, 'Broken pipe'],
  [SIGALRM, 'Alarm clock'],
  [SIGTERM, 'Terminated'],
]);

export const describeSignal = (signal: number): string => DESCRIPTIONS.get(signal) ?? `Signal ${signal}`;
