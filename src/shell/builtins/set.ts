import { sortTexts } from '../../text/characters.ts';
import { describeArray } from '../state/describe.ts';
import {
  OPTION_LETTERS,
  type OptionName,
  SET_OPTIONS,
  SHOPT_OPTIONS,
  type ShellOptionValues,
  withOption,
} from '../state/options.ts';
import { Positionals } from '../state/positionals.ts';
import type { ShellState } from '../state/shell.ts';
import { isName } from '../syntax/names.ts';
import { printFunction } from '../syntax/print.ts';
import { quoteForListing } from '../syntax/quote.ts';
import { BuiltinError, BuiltinUsage, defineBuiltin, forEachOperand, printLines } from './define.ts';

function describeOption(sh: ShellState, name: OptionName, asCommand: boolean): string {
  const on = sh.options[name];
  if (!asCommand) return `${name.padEnd(15)}\t${on ? 'on' : 'off'}`;
  return SET_OPTIONS.includes(name) ? `set ${on ? '-' : '+'}o ${name}` : `shopt -${on ? 's' : 'u'} ${name}`;
}

/** `set -k` and `set -t` would change what a script does, so they must not be accepted and then ignored. */
function switchOption(options: ShellOptionValues, name: OptionName, on: boolean): ShellOptionValues {
  if (on && (name === 'keyword' || name === 'onecmd')) throw new BuiltinError(`${name}: option not supported`, 2);
  return withOption(options, name, on);
}

/**
 * Applies the options of `set` or `bash`. `extra` lists the letters that only `bash` has. `operands` is left out where
 * none were given, and is empty after a bare `--`.
 */
export function applyShellOptions(
  sh: ShellState,
  args: readonly string[],
  extra = '',
): { operands?: readonly string[]; others: string } {
  let { options } = sh;
  let others = '';
  let index = 0;
  let operands: readonly string[] | undefined;
  while (index < args.length && !operands) {
    const arg = args[index++];
    const on = arg[0] === '-';
    if (arg === '--') operands = args.slice(index);
    else if (arg === '-') {
      if (!extra) options = { ...options, xtrace: false, verbose: false };
      if (index === args.length) break;
      operands = args.slice(index);
    } else if (!on && arg[0] !== '+') operands = args.slice(index - 1);
    else {
      for (const letter of arg.slice(1)) {
        let name = OPTION_LETTERS.get(letter);
        if (letter === 'o' || (letter === 'O' && extra)) {
          const known = letter === 'o' ? SET_OPTIONS : SHOPT_OPTIONS;
          const wanted = /^[^-+]/.test(args[index] ?? '') ? args[index++] : undefined;
          name = known.find((one) => one === wanted);
          if (wanted === undefined)
            printLines(
              sh,
              known.map((one) => describeOption(sh, one, !on)),
            );
          else if (!name) throw new BuiltinError(`${wanted}: invalid option name`, 2);
        } else if (extra.includes(letter)) others += letter;
        else if (!name) throw new BuiltinUsage(`${arg[0]}${letter}: invalid option`);
        if (name) options = switchOption(options, name, on);
      }
    }
  }
  sh.options = options;
  return { operands, others };
}

export function listVariables(sh: ShellState): number {
  for (const name of sortTexts([...sh.variables.entries()].map(([name]) => name).filter(isName))) {
    const value = sh.variables.get(name)?.value;
    if (value !== undefined)
      printLines(sh, [`${name}=${typeof value === 'object' ? describeArray(value) : quoteForListing(String(value))}`]);
  }
  const functions = sh.options.posix ? [] : [...sh.functions].sort(([a], [b]) => (a < b ? -1 : 1));
  return printLines(
    sh,
    functions.map(([name, { body }]) => printFunction(name, body)),
  );
}

export const set = defineBuiltin({
  name: 'set',
  usage: '[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]',
  summary: 'Set options and positional parameters, or list the variables.',
  special: true,
  run(sh, args) {
    if (args.length === 0) return listVariables(sh);
    const { operands } = applyShellOptions(sh, args);
    if (!operands) return 0;
    sh.args = new Positionals(operands);
    sh.charge(operands.reduce((longest, arg) => Math.max(longest, arg.length), 0));
    return 0;
  },
});

export const shopt = defineBuiltin({
  name: 'shopt',
  usage: '[-pqsu] [-o] [optname ...]',
  summary: 'Set, unset or show shell options.',
  flags: 'pqsuo',
  run(sh, names, flags) {
    if (flags.has('s') && flags.has('u')) throw new BuiltinError('cannot set and unset shell options simultaneously');
    const known = flags.has('o') ? SET_OPTIONS : SHOPT_OPTIONS;
    const wanted = flags.has('s') ? true : flags.has('u') ? false : undefined;
    const show = (list: readonly OptionName[]): number =>
      printLines(sh, flags.has('q') ? [] : list.map((name) => describeOption(sh, name, flags.has('p'))));
    if (names.length === 0) return show(known.filter((name) => sh.options[name] === (wanted ?? sh.options[name])));
    return forEachOperand(sh, 'shopt', names, (text) => {
      const name = known.find((one) => one === text);
      if (!name) return `${text}: invalid ${flags.has('o') ? '' : 'shell '}option name`;
      if (wanted === undefined) show([name]);
      else sh.options = switchOption(sh.options, name, wanted);
      return wanted === undefined && !sh.options[name] ? '' : undefined;
    });
  },
});
