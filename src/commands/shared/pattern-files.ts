import type { Process, Task } from '../../kernel/index.ts';
import { TRIE_BYTES } from '../../text/regex/word-list.ts';

/** What a pattern takes, apart from its characters. */
const PATTERN_BYTES = 48;

/** Reads a list of patterns. They count against the memory limit until the command ends. */
export function* readLinesOf(proc: Process, path: string): Task<string[]> {
  const input = yield* proc.open(path);
  const lines: string[] = [];
  for (let block = yield* input.readLines(); block; block = yield* input.readLines()) {
    for (const line of block) {
      proc.reserve(PATTERN_BYTES + line.length * (TRIE_BYTES + 1));
      lines.push(line);
    }
  }
  input.close();
  return lines;
}
