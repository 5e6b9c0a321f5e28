import { PARK, type Process, settle, type Task } from '../../kernel/index.ts';
import { describeSignal, SIGCHLD, SIGCONT } from '../../kernel/signals.ts';
import { waitForeground } from '../exec/foreground.ts';
import { assignTo } from '../expand/locate.ts';
import { isDone, isStopped, pipelineStatus, type ShellJob, statusOf } from '../state/jobs.ts';
import type { ShellState } from '../state/shell.ts';
import { unsetVariable } from '../state/write.ts';
import { BuiltinError, defineBuiltin, forEachOperand, printLines } from './define.ts';

/** Signals processes and all that they started, as a terminal does to a job. */
export function signalTree(roots: readonly Process[], signal: number): void {
  const members = new Set(roots);
  // Processes are listed in the order of their birth, so a parent comes before its children.
  for (const one of roots[0]?.kernel.processes.values() ?? [])
    if (one.parent && members.has(one.parent)) members.add(one);
  for (const member of members) member.kill(signal);
}

function describeState(job: ShellJob): string {
  if (!isDone(job)) return isStopped(job) ? 'Stopped' : 'Running';
  const signal = job.processes.at(-1)?.endSignal;
  if (signal) return describeSignal(signal);
  return statusOf(job) === 0 ? 'Done' : `Exit ${statusOf(job)}`;
}

export function describeJob(sh: ShellState, job: ShellJob, withPid = false): string {
  const state = describeState(job);
  const mark = job === sh.jobs.current ? '+' : job === sh.jobs.previous ? '-' : ' ';
  return `[${job.id}]${mark} ${withPid ? job.processes[0].pid : ''} ${state.padEnd(24)}${job.text()}${state === 'Running' ? ' &' : ''}`;
}

function forEachJob(sh: ShellState, name: string, specs: readonly string[], use: (job: ShellJob) => void): number {
  return forEachOperand(sh, name, specs, (spec) => {
    const job = sh.jobs.byPid(Number(spec)) ?? sh.jobs.bySpec(spec);
    if (job) use(job);
    return job ? undefined : `${spec === '%+' ? 'current' : spec}: no such job`;
  });
}

const allSpecs = (sh: ShellState): string[] => sh.jobs.visible.map(({ id }) => `%${id}`);

export const jobs = defineBuiltin({
  name: 'jobs',
  usage: '[-lnprs] [jobspec ...]',
  summary: 'List background jobs.',
  flags: 'lnprs',
  run(sh, specs, flags) {
    const reported: ShellJob[] = [];
    const status = forEachJob(sh, 'jobs', specs.length > 0 ? specs : allSpecs(sh), (job) => {
      if (flags.has('r') ? isDone(job) || isStopped(job) : flags.has('s') && !isStopped(job)) return;
      printLines(sh, [flags.has('p') ? String(job.processes[0].pid) : describeJob(sh, job, flags.has('l'))]);
      if (isDone(job) && !flags.has('p')) reported.push(job);
    });
    for (const job of reported) sh.jobs.remove(job);
    return status;
  },
});

export const disown = defineBuiltin({
  name: 'disown',
  usage: '[-h] [-ar] [jobspec ... | pid ...]',
  summary: 'Take jobs off the list. They keep running.',
  flags: 'har',
  run(sh, specs, flags) {
    const chosen = specs.length > 0 ? specs : flags.has('a') || flags.has('r') ? allSpecs(sh) : ['%+'];
    return forEachJob(sh, 'disown', chosen, (job) => {
      if (!flags.has('h')) sh.jobs.remove(job);
    });
  },
});

function checkJobControl(sh: ShellState): void {
  if (!sh.options.monitor && !sh.interactive) throw new BuiltinError('no job control');
}

export const bg = defineBuiltin({
  name: 'bg',
  usage: '[job_spec ...]',
  summary: 'Let stopped jobs go on in the background.',
  flags: '',
  run(sh, specs) {
    checkJobControl(sh);
    return forEachJob(sh, 'bg', specs.length > 0 ? specs : ['%+'], (job) => {
      printLines(sh, [`[${job.id}]+ ${job.text()} &`]);
      signalTree(job.processes, SIGCONT);
    });
  },
});

export const fg = defineBuiltin({
  name: 'fg',
  usage: '[job_spec]',
  summary: 'Bring a job to the foreground.',
  flags: '',
  *run(sh, [spec = '%+']) {
    checkJobControl(sh);
    const job = sh.jobs.bySpec(spec);
    if (!job) throw new BuiltinError(`${spec === '%+' ? 'current' : spec}: no such job`);
    printLines(sh, [job.text()]);
    sh.jobs.remove(job);
    signalTree(job.processes, SIGCONT);
    return pipelineStatus(yield* waitForeground(sh, job.processes, job.text), job.pipefail);
  },
});

/** Waits until one of the jobs is done. A trapped signal ends the wait first, and its status is given instead. */
function* firstDone(sh: ShellState, candidates: readonly ShellJob[]): Task<ShellJob | number> {
  for (;;) {
    const done = candidates.find(isDone);
    const signal = sh.proc.caughtSignals.find((caught) => caught !== SIGCHLD);
    if (done || signal) return done ?? 128 + (signal ?? 0);
    for (const { processes } of candidates) for (const member of processes) member.changed.add(sh.proc);
    yield PARK;
  }
}

/** The job that an operand of `wait` names. If there is none, it reports that and gives the status to end with. */
function findAwaited(sh: ShellState, text: string): ShellJob | number {
  const refuse = (problem: string, status: number): number => {
    sh.report(`wait: ${problem}`);
    return status;
  };
  if (/^\d+$/.test(text)) return sh.jobs.byPid(Number(text)) ?? refuse(`pid ${text} is not a child of this shell`, 127);
  if (text[0] !== '%') return refuse(`\`${text}': not a pid or valid job spec`, 1);
  const job = sh.jobs.bySpec(text);
  return job && sh.jobs.list.includes(job) ? job : refuse(`${text}: no such job`, 127);
}

export const wait = defineBuiltin({
  name: 'wait',
  usage: '[-fn] [-p var] [id ...]',
  summary: 'Wait for jobs to end, and give the status of the last one named.',
  flags: 'fnp:',
  *run(sh, ids, flags) {
    const variable = flags.get('p');
    if (variable !== undefined) unsetVariable(sh, variable);
    const named = ids.map((id) => findAwaited(sh, id));
    const waitsForAll = ids.length === 0 && !flags.has('n');
    const lastSubstitution = waitsForAll ? sh.jobs.byPid(sh.lastBackgroundPid ?? 0) : undefined;
    const all =
      ids.length > 0
        ? named
        : [...sh.jobs.list.filter((job) => !isStopped(job)), ...(lastSubstitution?.id === 0 ? [lastSubstitution] : [])];
    let status = 0;
    for (const step of flags.has('n') ? [all] : all.map((one) => [one])) {
      const candidates = step.filter((one) => typeof one !== 'number');
      if (candidates.length === 0) {
        status = flags.has('n') ? 127 : Number(step[0]);
        continue;
      }
      const done = yield* firstDone(sh, candidates);
      if (typeof done === 'number') return done;
      sh.jobs.remove(done);
      status = statusOf(done);
      if (variable !== undefined && !waitsForAll)
        yield* settle(assignTo(sh, variable, String(done.processes.at(-1)?.pid)));
    }
    if (waitsForAll) sh.jobs.forgetEnded();
    return waitsForAll ? 0 : status;
  },
});
