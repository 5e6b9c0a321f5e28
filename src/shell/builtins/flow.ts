import { settle } from '../../kernel/index.ts';
import { calculate } from '../expand/arithmetic/evaluate.ts';
import { ShellError, ShellExit } from '../state/errors.ts';
import { BREAK, type Builtin, CONTINUE, RETURN, type ShellState } from '../state/shell.ts';
import { BuiltinError, defineBuiltin, parseInteger, withoutDashes } from './define.ts';

const constant = (name: string, status: number): Builtin =>
  defineBuiltin({
    name,
    usage: '',
    summary: `Do nothing, with status ${status}.`,
    special: name === ':',
    run: () => status,
  });

export const colon = constant(':', 0);
export const succeed = constant('true', 0);
export const fail = constant('false', 1);

/** The one optional number of `exit`, `shift` and their kin: nothing where it is left out, NaN where it is bad. */
function soleNumber(sh: ShellState, name: string, args: readonly string[]): number | undefined {
  const [text, ...extra] = withoutDashes(args);
  if (text === undefined) return undefined;
  const value = parseInteger(text);
  if (value === undefined) {
    sh.report(`${name}: ${text}: numeric argument required`);
    return Number.NaN;
  }
  if (extra.length === 0)
    return typeof value === 'bigint' && (name === 'exit' || name === 'return') ? Number(value & 255n) : Number(value);
  if (sh.mode !== 'c') throw new ShellError(`${name}: too many arguments`);
  sh.report(`${name}: too many arguments`);
  throw new ShellExit(1);
}

function statusFrom(sh: ShellState, name: string, args: readonly string[]): number {
  const inOwnTrap =
    name === 'exit' ? sh.runningTrap?.name === 'EXIT' : sh.runningTrap?.name !== 'DEBUG' && sh.frame?.scope === 0;
  const status = soleNumber(sh, name, args) ?? (inOwnTrap ? sh.runningTrap?.status : undefined) ?? sh.status;
  return Number.isNaN(status) ? 2 : status & 255;
}

export const exit = defineBuiltin({
  name: 'exit',
  usage: '[n]',
  summary: 'End the shell, with status n or that of the last command.',
  special: true,
  run(sh, args) {
    throw new ShellExit(statusFrom(sh, 'exit', args));
  },
});

export const leave = defineBuiltin({
  name: 'return',
  usage: '[n]',
  summary: 'End a function or sourced file.',
  special: true,
  run(sh, args) {
    const status = statusFrom(sh, 'return', args);
    if (!sh.frame || (sh.frame.scope === 0 && sh.frame.name === 'main')) {
      throw new BuiltinError("can only `return' from a function or sourced script", 2);
    }
    sh.jump = RETURN;
    return status;
  },
});

const loopJump = (name: string, jump: number, summary: string): Builtin =>
  defineBuiltin({
    name,
    usage: '[n]',
    summary,
    special: true,
    run(sh, args) {
      if (sh.loopDepth === 0)
        throw new BuiltinError(sh.options.posix ? '' : "only meaningful in a `for', `while', or `until' loop", 0);
      const count = soleNumber(sh, name, args) ?? 1;
      if (Number.isNaN(count)) throw new ShellExit(sh.status | 128);
      sh.jump = count > 0 ? jump : BREAK;
      sh.jumpLoops = count > 0 ? Math.min(count, sh.loopDepth) : sh.loopDepth;
      if (count <= 0) throw new BuiltinError(`${count}: loop count out of range`);
      return 0;
    },
  });

export const breakLoop = loopJump('break', BREAK, 'Leave n enclosing loops.');
export const continueLoop = loopJump('continue', CONTINUE, 'Go on with the next turn of the nth enclosing loop.');

export const shift = defineBuiltin({
  name: 'shift',
  usage: '[n]',
  summary: 'Drop the first n positional parameters.',
  special: true,
  run(sh, args) {
    const count = soleNumber(sh, 'shift', args) ?? 1;
    if (count < 0 || (count > sh.args.length && sh.options.shift_verbose))
      throw new BuiltinError(`${count}: shift count out of range`);
    if (!(count <= sh.args.length)) return 1;
    sh.args = sh.args.shifted(count);
    return 0;
  },
});

export const arithmetic = defineBuiltin({
  name: 'let',
  usage: 'arg [arg ...]',
  summary: 'Evaluate arithmetic; fail where the last value is 0.',
  *run(sh, args) {
    if (args.length === 0) throw new BuiltinError('expression expected');
    let status = 1;
    for (const expression of withoutDashes(args)) status = (yield* settle(calculate(sh, expression))) === 0 ? 1 : 0;
    return status;
  },
});

export const caller = defineBuiltin({
  name: 'caller',
  usage: '[expr]',
  summary: 'Print the line, function and file from which a frame was called.',
  flags: '',
  run(sh, [depth]) {
    let { frame } = sh;
    if (depth !== undefined && parseInteger(depth) === undefined) throw new BuiltinError(`${depth}: invalid number`, 2);
    for (let i = 0; frame && i < Number(depth); i++) frame = frame.caller;
    if (!frame || (depth !== undefined && !frame.caller)) return 1;
    const name = depth === undefined ? '' : `${frame.caller?.name} `;
    sh.proc.stdout.print(`${frame.calledFromLine} ${name}${frame.caller?.source ?? 'NULL'}\n`);
    return 0;
  },
});
