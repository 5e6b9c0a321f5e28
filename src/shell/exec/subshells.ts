import { createPipe, Input, type Process, type SpawnOptions, type Task } from '../../kernel/index.ts';
import type { Executable } from '../../kernel/programs.ts';
import { type Run, Shell } from '../state/shell.ts';
import { runToExit } from './failures.ts';
import { waitForeground } from './foreground.ts';
import { startProgram } from './programs.ts';
import { isInherited } from './traps.ts';

const FIRST_SUBSTITUTION_FD = 63;

/** Starts a subshell, on a copy of the state as it is now. */
export function forkShell(sh: Shell, run: Run, options?: SpawnOptions): Process {
  return sh.proc.fork((proc) => {
    const child = new Shell(proc, sh.runtime, sh);
    if (sh.traps.size > 0)
      child.traps = new Map([...sh.traps].filter(([name, action]) => action === '' || isInherited(sh, name)));
    proc.onExit = () => child.variables.release();
    return runToExit(child, () => run(child));
  }, options);
}

/** All that one subshell does. */
export interface Stage {
  readonly run: Run;
  /** Where it gives a program, the subshell would only turn into that, and so need not be made. */
  readonly program?: (sh: Shell) => Executable | undefined;
}

export function startStage(sh: Shell, { run, program }: Stage, options: SpawnOptions): Process {
  const executable = program?.(sh);
  return executable ? startProgram(sh, executable, options) : forkShell(sh, run, options);
}

export function* runSubshell(sh: Shell, run: Run): Task<number> {
  return (yield* waitForeground(sh, [forkShell(sh, run)]))[0];
}

/** What a substitution gives for some output. */
export function trimOutput(sh: Shell, output: string): string {
  let text = output;
  if (text.includes('\0')) {
    sh.report('warning: command substitution: ignored null byte in input');
    text = text.replaceAll('\0', '');
  }
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}

/** `$(…)` */
export function* captureOutput(sh: Shell, { run, program }: Stage): Task<string> {
  const { reader, writer } = createPipe();
  const input = new Input(sh.proc, sh.proc.adopt(reader), '');
  const inside: Run = (child) => {
    if (child.options.errexit && !child.options.inherit_errexit) child.options = { ...child.options, errexit: false };
    child.traceDepth++;
    return run(child);
  };
  try {
    const child = startStage(sh, { run: inside, program }, { stdout: writer });
    const output = yield* input.readAllText();
    sh.status = child.status ?? (yield* sh.proc.wait(child));
    sh.substitutionStatus = sh.status;
    return trimOutput(sh, output);
  } finally {
    input.close();
  }
}

export function freeHighDescriptor(sh: Shell): number {
  for (let fd = FIRST_SUBSTITUTION_FD; fd > 9; fd--) if (!sh.proc.fds.find(fd)) return fd;
  return sh.proc.fds.firstFree(FIRST_SUBSTITUTION_FD);
}

/** `<(…)` and `>(…)` */
export function connectProcess(sh: Shell, stage: Stage, direction: '<' | '>'): string {
  const { reader, writer } = createPipe();
  const fd = freeHighDescriptor(sh);
  const child = startStage(sh, stage, direction === '<' ? { stdout: writer } : { stdin: reader });
  sh.proc.fds.set(fd, direction === '<' ? reader : writer);
  sh.substitutionFds.push(fd);
  sh.lastBackgroundPid = child.pid;
  sh.jobs.remember({ id: 0, processes: [child], text: () => '', pipefail: false });
  if (direction === '>') sh.proc.call.filters.add(child);
  return `/dev/fd/${fd}`;
}
