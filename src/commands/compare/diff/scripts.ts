// The formats that are scripts for other programs: `diff -e` and `diff -n`.
import { type Change, lineRange } from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';

import { kindOfChange } from './runs.ts';

const ED_COMMANDS = { new: 'a', old: 'd', changed: 'c' };

export function* formatEdScript(changes: Change[], newLines: string[]): Generator<string> {
  for (const change of changes.toReversed()) {
    const { oldStart, oldEnd, newStart, newEnd } = change;
    yield `${lineRange(oldStart, oldEnd - oldStart)}${ED_COMMANDS[kindOfChange(change)]}\n`;
    for (let at = newStart; at < newEnd; at++) {
      const line = withoutNewline(newLines[at]);
      const isLast = at === newEnd - 1;
      // A lone dot would end the input, so it goes in doubled and is mended afterwards.
      yield line === '.' ? `..\n.\ns/.//\n${isLast ? '' : 'a\n'}` : `${line}\n${isLast ? '.\n' : ''}`;
    }
  }
}

export function* formatRcs(changes: Change[], newLines: string[]): Generator<string> {
  for (const { oldStart, oldEnd, newStart, newEnd } of changes) {
    if (oldEnd > oldStart) yield `d${oldStart + 1} ${oldEnd - oldStart}\n`;
    if (newEnd > newStart) yield `a${oldEnd} ${newEnd - newStart}\n${newLines.slice(newStart, newEnd).join('')}`;
  }
}
