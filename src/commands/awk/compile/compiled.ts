import { type Scalar, toNumber } from '../runtime/values.ts';

/** A closure, with the type of its result where that is known before the program runs. */
export type Compiled =
  | { readonly type: 'number'; readonly run: () => number }
  | { readonly type: 'string'; readonly run: () => string }
  | { readonly type: 'boolean'; readonly run: () => boolean }
  | { readonly type: 'any'; readonly run: () => Scalar };

export const numeric = (run: () => number): Compiled => ({ type: 'number', run });
export const textual = (run: () => string): Compiled => ({ type: 'string', run });
export const logical = (run: () => boolean): Compiled => ({ type: 'boolean', run });
export const dynamic = (run: () => Scalar): Compiled => ({ type: 'any', run });

export const asNumber = ({ type, run }: Compiled): (() => number) =>
  type === 'number' ? run : type === 'boolean' ? () => (run() ? 1 : 0) : () => toNumber(run());
export const asScalar = (compiled: Compiled): (() => Scalar) =>
  compiled.type === 'boolean' ? asNumber(compiled) : compiled.run;
