/** A compiled pattern. Its wildcards match `/` and a leading dot too: callers that walk paths go name by name. */
export interface Glob {
  /** The only text that matches, where the pattern has no wildcard. */
  readonly literal: string | undefined;
  matches(text: string): boolean;
  /** Where the shortest or longest match that starts at `start` ends, or -1. */
  matchEnd(text: string, start: number, longest: boolean): number;
  /** Where the shortest or longest match that reaches the end of the text starts, or -1. */
  suffixStart(text: string, longest: boolean): number;
  /** The first place from `from` on where a match may start, or -1. */
  nextCandidate(text: string, from: number): number;
}
