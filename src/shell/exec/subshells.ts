import { createPipe, Input, type Process, type SpawnOptions, type Task } from '../../kernel/index.ts';
import type { Executable } from '../../kernel/programs.ts';
import { type CompiledCommand, ShellState } from '../state/shell.ts';
import { runToExit } from './failures.ts';
import { waitForeground } from './foreground.ts';
import { startProgram } from './programs.ts';
import { isInherited } from './traps.ts';

const FIRST_SUBSTITUTION_FD = 63;

/** Starts a subshell, on a copy of the state as it is now. */
export function forkShell(sh: ShellState, run: CompiledCommand, options?: SpawnOptions): Process {
  return sh.proc.fork((proc) => {
    const child = new ShellState(proc, sh.callbacks, sh);
    if (sh.traps.size > 0)
      child.traps = new Map([...sh.traps].filter(([name, action]) => action === '' || isInherited(sh, name)));
    proc.onExit = () => child.variables.release();
    return runToExit(child, () => run(child));
  }, options);
}

/** The work of one subshell, such as a stage of a pipeline or the inside of `$(…)`. */
export interface Stage {
  readonly run: CompiledCommand;
  /** If this gives a program, the caller starts that program directly and skips making the subshell. */
  readonly program?: (sh: ShellState) => Executable | undefined;
}

export function startStage(sh: ShellState, { run, program }: Stage, options: SpawnOptions): Process {
  const executable = program?.(sh);
  return executable ? startProgram(sh, executable, options) : forkShell(sh, run, options);
}

export function* runSubshell(sh: ShellState, run: CompiledCommand): Task<number> {
  return (yield* waitForeground(sh, [forkShell(sh, run)]))[0];
}

/** Removes the trailing newlines and the NULs from a command's output, as `$(…)` does. */
export function trimOutput(sh: ShellState, output: string): string {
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
export function* captureOutput(sh: ShellState, { run, program }: Stage): Task<string> {
  const { reader, writer } = createPipe();
  const input = new Input(sh.proc, sh.proc.adopt(reader), '');
  const inside: CompiledCommand = (child) => {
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

export function freeHighDescriptor(sh: ShellState): number {
  for (let fd = FIRST_SUBSTITUTION_FD; fd > 9; fd--) if (!sh.proc.fds.find(fd)) return fd;
  return sh.proc.fds.firstFree(FIRST_SUBSTITUTION_FD);
}

/** `<(…)` and `>(…)` */
export function connectProcess(sh: ShellState, stage: Stage, direction: '<' | '>'): string {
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
