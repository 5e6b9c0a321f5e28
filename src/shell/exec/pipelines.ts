// Commands that run side by side: pipelines, background jobs and coprocesses.
import {
  createPipe,
  FOR_READING,
  type OpenFile,
  openFile,
  type Process,
  settle,
  type Task,
} from '../../kernel/index.ts';
import { SIGINT, SIGQUIT } from '../../kernel/signals.ts';
import { pipelineStatus } from '../state/jobs.ts';
import type { CompiledCommand, ShellState } from '../state/shell.ts';
import { store, storeList } from '../state/write.ts';
import { printCommand } from '../syntax/print.ts';
import type { CommandNode, CommandOf } from '../syntax/tree.ts';
import { waitForeground } from './foreground.ts';
import { conclude, enter } from './status.ts';
import { forkShell, freeHighDescriptor, type Stage, startStage } from './subshells.ts';
import { runTrap } from './traps.ts';

/**
 * Starts stages joined by pipes. With `leavesOpen`, the last stage writes into a pipe too, and the caller must `disown`
 * that pipe's reading end.
 */
function startStages(
  sh: ShellState,
  stages: readonly Stage[],
  input?: OpenFile,
  leavesOpen = false,
): { children: Process[]; output?: OpenFile } {
  const children: Process[] = [];
  let stdin = input;
  for (const [index, stage] of stages.entries()) {
    const pipe = leavesOpen || index < stages.length - 1 ? createPipe() : undefined;
    const child = startStage(sh, stage, { stdin, stdout: pipe?.writer });
    if (index > 0) child.pipedInput = stdin;
    children.push(child);
    stdin = pipe?.reader;
  }
  return { children, output: stdin && sh.proc.adopt(stdin) };
}

function* runInThisShell(sh: ShellState, run: CompiledCommand, input: OpenFile): Task<number> {
  const { proc } = sh;
  const { pipedInput } = proc;
  const previous = proc.fds.find(0)?.retain();
  proc.fds.set(0, input);
  proc.disown(input);
  proc.pipedInput = input;
  try {
    return yield* settle(run(sh));
  } finally {
    proc.pipedInput = pipedInput;
    proc.fds.set(0, previous);
    previous?.release();
  }
}

/** `inThisShell` compiles the last stage for `lastpipe`. */
export function compilePipeline(
  command: CommandOf<'pipeline'>,
  stages: readonly Stage[],
  inThisShell: () => CompiledCommand,
): CompiledCommand {
  let last: CompiledCommand | undefined;
  return function* (sh) {
    for (const stage of command.commands) if (stage.type === 'simple' && enter(sh, stage)) yield* runTrap(sh, 'DEBUG');
    const keepsLast = sh.options.lastpipe && !sh.options.monitor;
    const { children, output } = startStages(sh, keepsLast ? stages.slice(0, -1) : stages, undefined, keepsLast);
    if (output) last ??= inThisShell();
    const own = output && last ? [yield* runInThisShell(sh, last, output)] : [];
    const statuses = [...(yield* waitForeground(sh, children, () => printCommand(command))), ...own];
    return yield* settle(conclude(sh, command, pipelineStatus(statuses, sh.options.pipefail), statuses));
  };
}

function addJob(sh: ShellState, children: readonly Process[], command: CommandNode): number {
  for (const child of children) {
    if (sh.options.monitor) child.pgid = children[0].pid;
    else for (const signal of [SIGINT, SIGQUIT]) child.setDisposition(signal, 'ignore');
  }
  const { id } = sh.jobs.add(children, () => printCommand(command), sh.options.pipefail);
  sh.lastBackgroundPid = children[children.length - 1].pid;
  if (sh.interactive && sh.proc.call.terminal) sh.proc.printError(`[${id}] ${sh.lastBackgroundPid}\n`);
  sh.status = 0;
  return 0;
}

const PROCESSES_BETWEEN_PAUSES = 128;

/** Without such pauses, a loop could reach the limit on processes with jobs that end as soon as their code has loaded. */
function* letJobsRun(proc: Process): Task {
  yield* proc.sleep(0);
  while (proc.call.processes.values().some(({ loading }) => loading)) yield* proc.sleep(1);
}

export function compileBackground({ body }: CommandOf<'background'>, stages: readonly Stage[]): CompiledCommand {
  return function* (sh) {
    if ((sh.proc.call.processes.size % PROCESSES_BETWEEN_PAUSES) + stages.length >= PROCESSES_BETWEEN_PAUSES)
      yield* letJobsRun(sh.proc);
    const input = sh.proc.fds.find(0);
    const mustNotRead = input === sh.startingInput || input?.terminal !== undefined;
    const nothing = mustNotRead ? yield* settle(openFile(sh.proc, '/dev/null', FOR_READING)) : undefined;
    return addJob(sh, startStages(sh, stages, nothing).children, body);
  };
}

export function compileCoprocess(command: CommandOf<'coproc'>, run: CompiledCommand): CompiledCommand {
  return (sh) => {
    const toChild = createPipe();
    const fromChild = createPipe();
    const child = forkShell(sh, run, { stdin: toChild.reader, stdout: fromChild.writer });
    const fds = [fromChild.reader, toChild.writer].map((end) => {
      const fd = freeHighDescriptor(sh);
      sh.proc.fds.set(fd, end);
      return String(fd);
    });
    storeList(sh, command.name, fds);
    store(sh, `${command.name}_PID`, undefined, String(child.pid));
    return addJob(sh, [child], command);
  };
}
