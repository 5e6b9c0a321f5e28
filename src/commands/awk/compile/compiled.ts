import { type Scalar, toNumber } from '../execution/values.ts';

/** A closure, with the type of its result where that is known before the program runs. */
export type TypedClosure =
  | { readonly type: 'number'; readonly run: () => number }
  | { readonly type: 'string'; readonly run: () => string }
  | { readonly type: 'boolean'; readonly run: () => boolean }
  | { readonly type: 'any'; readonly run: () => Scalar };

export const numeric = (run: () => number): TypedClosure => ({ type: 'number', run });
export const textual = (run: () => string): TypedClosure => ({ type: 'string', run });
export const logical = (run: () => boolean): TypedClosure => ({ type: 'boolean', run });
export const dynamic = (run: () => Scalar): TypedClosure => ({ type: 'any', run });

export function asNumber({ type, run }: TypedClosure): () => number {
  if (type === 'number') return run;
  if (type === 'boolean') return () => (run() ? 1 : 0);
  return () => toNumber(run());
}
export const asScalar = (compiled: TypedClosure): (() => Scalar) =>
  compiled.type === 'boolean' ? asNumber(compiled) : compiled.run;
