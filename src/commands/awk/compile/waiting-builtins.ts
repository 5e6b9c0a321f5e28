// The built-in functions that may have to wait or pause, and so cannot be part of a plain closure.

import { NOTHING } from '../syntax/tree.ts';
import { asort, asorti, patsplit, split } from './array-builtins.ts';
import type { WaitingBuiltin } from './expressions.ts';
import { gensub, gsub, sub } from './replace-builtins.ts';

export const WAITING_BUILTINS: Readonly<Record<string, WaitingBuiltin | undefined>> = {
  sub,
  gsub,
  gensub,
  split,
  patsplit,
  asort,
  asorti,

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
