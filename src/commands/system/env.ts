import { asSystemError } from '../../fs/errors.ts';
import { CommandError, defineCommand, type Environment, OptionParser, UsageError } from '../../kernel/index.ts';
import { SIGNAL_NAMES } from '../../kernel/signals.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { OWN_FAILURE, replaceWith } from '../shared/launch.ts';
import { readSignal } from './signal-options.ts';

const readSignals = (text: string): number[] =>
  text === '' ? [...SIGNAL_NAMES.keys()] : text.split(',').map(readSignal);

const options = {
  ignoreEnvironment: { short: 'i', help: 'start with no variables' },
  null: { short: '0', help: 'end each printed variable with NUL' },
  unset: { short: 'u', value: 'NAME', repeats: true, help: 'remove this variable' },
  chdir: { short: 'C', value: 'DIR', help: 'run the command in DIR' },
  splitString: { short: 'S', value: 'TEXT', help: 'split TEXT into arguments, as a #! line needs' },
  defaultSignal: { value: 'SIGNALS', implied: '', parse: readSignals, help: 'give these signals their usual effect' },
  ignoreSignal: { value: 'SIGNALS', implied: '', parse: readSignals, help: 'ignore these signals' },
} as const;

export const env = defineCommand({
  name: 'env',
  summary: 'Run a command with a changed environment, or print the environment.',
  usage: '[OPTION]... [NAME=VALUE]... [COMMAND [ARGUMENT]...]',
  options,
  missing: ['--block-signal', '--list-signal-handling', '-v', '--debug'],
  raw: true,
  failureStatus: OWN_FAILURE,
  *run(proc, _flags, args) {
    const {
      values: flags,
      operands,
      given,
    } = new OptionParser(options, { stopAtOperand: true }).parse(expandSplits(args, proc.env));
    const dash = operands[0] === '-' ? operands.shift() : undefined;
    const variables = new Map(flags.ignoreEnvironment || dash ? [] : proc.env);
    for (const name of flags.unset) {
      if (name === '' || name.includes('='))
        throw new CommandError(`cannot unset ${quoteArgument(name)}: Invalid argument`);
      variables.delete(name);
    }
    while (operands[0]?.includes('=')) {
      const [name, value] = (operands.shift() as string).split(/=(.*)/s);
      variables.set(name, value);
    }
    if (operands.length === 0) {
      if (flags.chdir !== undefined) throw new UsageError('must specify command with --chdir (-C)');
      for (const [name, value] of variables) yield* proc.stdout.write(`${name}=${value}${flags.null ? '\0' : '\n'}`);
      return 0;
    }
    if (flags.null) throw new UsageError('cannot specify --null (-0) with command');
    for (const { key, value } of given) {
      if (key !== 'defaultSignal' && key !== 'ignoreSignal') continue;
      for (const signal of value) proc.setDisposition(signal, key === 'ignoreSignal' ? 'ignore' : undefined);
    }
    try {
      if (flags.chdir !== undefined) proc.fs.chdir(flags.chdir);
    } catch (error) {
      throw new CommandError(
        `cannot change directory to ${quoteName(flags.chdir ?? '')}: ${asSystemError(error).message}`,
      );
    }
    proc.env = variables;
    return yield* replaceWith(proc, operands, quoteArgument(operands[0]));
  },
});

/** Puts the words of each `-S` in its place, where they may be options themselves. */
function expandSplits(args: string[], variables: Environment): string[] {
  for (let at = 0; at < args.length && /^-(?!-?$)/.test(args[at]); at++) {
    const [matched, letters, attached] = /^(?:-([i0]*)S|--s[a-z-]*(?:=|$))(.*)$/s.exec(args[at]) ?? [];
    if (matched && (attached || at + 1 < args.length)) {
      const words = splitWords(attached || args[at + 1], variables);
      return [
        ...args.slice(0, at),
        ...(letters ? [`-${letters}`] : []),
        ...words,
        ...args.slice(at + (attached ? 1 : 2)),
      ];
    }
    if (/^-[i0]*[uC]$|^--(unset|chdir)$/.test(args[at])) at++;
  }
  return args;
}

function splitWords(text: string, variables: Environment): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote = '';
  for (const [piece] of text.matchAll(/\\.?|\$\{\w+\}|./gs)) {
    let addition = piece;
    if (!quote && (piece === '\\c' || (piece === '#' && word === undefined))) break;
    if (!quote && /^(\s|\\_)$/.test(piece)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    if (quote ? piece === quote : piece === '"' || piece === "'") {
      quote = quote ? '' : piece;
      addition = '';
    } else if (quote === "'") addition = piece.replace(/^\\(['\\])/, '$1');
    else if (piece === '$') throw new CommandError('only ${VARNAME} expansion is supported');
    else if (piece[0] === '$') {
      if (!variables.has(piece.slice(2, -1))) continue;
      addition = variables.get(piece.slice(2, -1)) ?? '';
    } else if (piece[0] === '\\') {
      addition = '\f\n\r\t\v #$"\'\\'['fnrtv_#$"\'\\'.indexOf(piece[1])];
      if (addition === undefined) throw new CommandError(`invalid sequence '${piece}' in -S`);
    }
    word = (word ?? '') + addition;
  }
  if (quote) throw new CommandError('no terminating quote in -S string');
  return word === undefined ? words : [...words, word];
}
