// The built-in functions that may have to wait or pause, and so cannot be part of a plain closure.
import type { Step } from '../../../kernel/index.ts';
import type { Machine } from '../runtime/machine.ts';
import { type Expression, NOTHING } from '../syntax/tree.ts';
import type { ExpressionCompiler } from './expressions.ts';
import { asort, asorti, patsplit, split } from './filling.ts';
import { gensub, gsub, sub } from './replacing.ts';

export type WaitingBuiltin = (
  compiler: ExpressionCompiler,
  machine: Machine,
  args: readonly Expression[],
) => () => Step<number | string>;

export const WAITING_BUILTINS: Readonly<Record<string, WaitingBuiltin | undefined>> = {
  ...{ sub, gsub, gensub, split, patsplit, asort, asorti },

  system(compiler, { streams }, [arg]) {
    const command = compiler.text(arg);
    return () => streams.system(command());
  },

  close(compiler, { streams }, [stream, which = NOTHING]) {
    const [name, end] = [stream, which].map((arg) => compiler.text(arg));
    return () => streams.close(name(), end());
  },

  fflush(compiler, { streams }, [stream = NOTHING]) {
    const name = compiler.text(stream);
    return () => streams.flush(name());
  },
};
