import { parseSignal, SIGCONT, SIGNAL_NAMES, SIGTERM } from '../../kernel/signals.ts';
import { singleQuote } from '../../text/quote.ts';
import { setTrap } from '../exec/traps.ts';
import { isStopped } from '../state/jobs.ts';
import type { ShellState } from '../state/shell.ts';
import { BuiltinError, BuiltinUsage, defineBuiltin, forEachOperand, printLines, withoutDashes } from './define.ts';
import { signalTree } from './jobs.ts';

const TRAP_NAMES = ['EXIT', ...SIGNAL_NAMES.values(), 'DEBUG', 'ERR', 'RETURN'];

const invalid = (text: string): string => `${text}: invalid signal specification`;

function trapName(text: string): string | undefined {
  const signal = parseSignal(text.trim());
  if (signal === undefined) return TRAP_NAMES.find((name) => name === text.toUpperCase());
  return signal === 0 ? 'EXIT' : SIGNAL_NAMES.get(signal);
}

function listSignals(sh: ShellState): number {
  const cells = [...SIGNAL_NAMES].map(
    ([signal, name], i) => `${String(signal).padStart(2)}) SIG${name}${i % 5 === 4 ? '\n' : '\t'}`,
  );
  return printLines(sh, [cells.join('')]);
}

export const trap = defineBuiltin({
  name: 'trap',
  usage: '[-lp] [[arg] signal_spec ...]',
  summary: 'Run commands on a signal, or on EXIT, ERR, DEBUG or RETURN.',
  special: true,
  flags: 'lp',
  run(sh, operands, flags) {
    if (flags.has('l')) return listSignals(sh);
    const lists = flags.has('p') || operands.length === 0;
    const resets =
      !lists && (operands.length === 1 || /^\d+$/.test(operands[0])) && trapName(operands[0]) !== undefined;
    if (!lists && !resets && operands.length === 1) throw new BuiltinUsage();
    const action = resets || operands[0] === '-' ? undefined : operands[0];
    return forEachOperand(
      sh,
      'trap',
      operands.length === 0 ? TRAP_NAMES : operands.slice(lists || resets ? 0 : 1),
      (text) => {
        const name = trapName(text);
        if (!name) return invalid(text);
        const shown = (sh.shownTraps ?? sh.traps).get(name);
        if (!lists) setTrap(sh, name, action);
        else if (shown !== undefined)
          printLines(sh, [
            `trap -- ${singleQuote(shown)} ${parseSignal(name) && !sh.options.posix ? 'SIG' : ''}${name}`,
          ]);
        return undefined;
      },
    );
  },
});

function translateSignal(text: string): string | undefined {
  if (!/^\d+$/.test(text)) return text.toUpperCase() === 'EXIT' ? '0' : parseSignal(text)?.toString();
  return text === '0' ? 'EXIT' : SIGNAL_NAMES.get(Number(text) > 128 ? Number(text) - 128 : Number(text));
}

function send(sh: ShellState, target: string, signal: number): string | undefined {
  const { kernel, pgid } = sh.proc;
  if (target[0] === '%') {
    const job = sh.jobs.bySpec(target);
    if (!job) return `${target}: no such job`;
    for (const one of isStopped(job) && signal === SIGTERM ? [signal, SIGCONT] : [signal]) {
      if (sh.interactive) signalTree(job.processes, one);
      else for (const member of job.processes) member.kill(one);
    }
    return undefined;
  }
  if (!/^-?\d+$/.test(target)) return `${target ? target : "`'"}: arguments must be process or job IDs`;
  return kernel.signal(Number(target) || -pgid, signal) ? undefined : `(${target}) - No such process`;
}

export const kill = defineBuiltin({
  name: 'kill',
  usage: '[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]',
  summary: 'Send a signal to processes or jobs, or list the signals.',
  *run(sh, args) {
    const [first = '', ...rest] = args;
    if (first === '-l' || first === '-L') {
      if (rest.length === 0) return listSignals(sh);
      return forEachOperand(sh, 'kill', rest, (text) => {
        const translated = translateSignal(text);
        if (translated) printLines(sh, [translated]);
        return translated ? undefined : invalid(text);
      });
    }
    const hasSignal = /^-[^-]/.test(first);
    const spec = first === '-s' || first === '-n' ? rest.shift() : hasSignal ? first.slice(1) : 'TERM';
    if (spec === undefined) throw new BuiltinError(`${first}: option requires an argument`);
    const signal = spec === 'EXIT' ? 0 : (parseSignal(spec) ?? parseSignal(spec.replace(/^[sn]/, '')));
    if (signal === undefined) throw new BuiltinError(invalid(spec));
    const targets = withoutDashes(hasSignal ? rest : args);
    if (targets.length === 0) throw new BuiltinUsage();
    const status = forEachOperand(sh, 'kill', targets, (target) => send(sh, target, signal));
    // A signal to this very process takes effect here.
    yield;
    return status;
  },
});
