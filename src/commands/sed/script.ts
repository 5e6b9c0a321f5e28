// A parsed sed script: a flat list of commands, in which blocks and labels have become jumps.
import type { Regex } from '../../text/regex/index.ts';

/** The status after a fault that is not one of syntax. */
export const PANIC = 4;

/** An empty pattern has no regex: it stands for the last one used. */
export type SedAddress =
  | { readonly kind: 'line'; readonly line: number }
  | { readonly kind: 'step'; readonly first: number; readonly step: number }
  | { readonly kind: 'last' }
  | { readonly kind: 'pattern'; readonly regex: Regex | undefined }
  /** Only as the end of a range: `+N` and `~N`. */
  | { readonly kind: 'following' | 'multiple'; readonly count: number };

/** Text, a group's number, or a change of case such as `\U`. */
export type ReplacementPart = string | number | { readonly change: string };

export interface Substitution {
  readonly regex: Regex | undefined;
  readonly replacement: readonly ReplacementPart[];
  /** Which match is the first to be replaced, from 1. */
  occurrence: number;
  global: boolean;
  /** The flags `p` and `e`, in the order in which they act. */
  actions: string;
}

export interface SedCommand {
  name: string;
  from: SedAddress | undefined;
  to: SedAddress | undefined;
  negated: boolean;
  /** Text with its newline, a label, a file name or a shell command. */
  text: string;
  /** A status for `q`, a width for `l`, 0 for an `r` that comes before line 1, or where `{`, `b`, `t` and `T` jump to. */
  number: number | undefined;
  substitution: Substitution | undefined;
  mapping: ReadonlyMap<string, string> | undefined;
}

/** One `-e` or `-f`. */
export interface ScriptFragment {
  readonly text: string;
  readonly file?: string;
}
