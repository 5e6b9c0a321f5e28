// The output of `diff -D` and of the line and group formats.
import { CommandError } from '../../../kernel/index.ts';
import { byteToText } from '../../../text/codec.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { formatInteger } from '../../../text/printf.ts';
import type { DiffFlags } from './options.ts';
import { kindOfChange, type LineRun } from './runs.ts';

const DIRECTIVE = /%(?:c'(?:\\([0-7]{1,3})|(.))'|([-'0]*)(\d{0,4})(?:\.(\d{1,4}))?([doxX])([a-zA-Z])|(.))/gs;

/** Fills in a format. `text` gives what `%L` and its like stand for, and `number` the `n` of `%dn`. */
function expand(
  format: string,
  text: (letter: string) => string | undefined,
  number: (letter: string) => number | undefined,
): string {
  return format.replace(DIRECTIVE, (whole, octal, char, flags, width, precision, letter, name, simple) => {
    if (simple === '(') throw new CommandError('conditions in formats are not supported');
    if (simple) return simple === '%' ? simple : (text(simple) ?? whole);
    if (!letter) return char ?? byteToText(Number.parseInt(octal, 8));
    const value = number(name);
    return value === undefined
      ? whole
      : formatInteger({ flags, letter, width: Number(width), precision: precision && Number(precision) }, value);
  });
}

function groupFormats(flags: DiffFlags): Record<'old' | 'new' | 'changed' | 'unchanged', string> {
  const name = flags.ifdef?.replaceAll('%', '%%');
  if (name !== undefined) {
    return {
      old: `#ifndef ${name}\n%<#endif /* ! ${name} */\n`,
      new: `#ifdef ${name}\n%>#endif /* ${name} */\n`,
      changed: `#ifndef ${name}\n%<#else /* ${name} */\n%>#endif /* ${name} */\n`,
      unchanged: '%=',
    };
  }
  const { changedGroupFormat: changed, oldGroupFormat = changed ?? '%<', newGroupFormat = changed ?? '%>' } = flags;
  return {
    old: oldGroupFormat,
    new: newGroupFormat,
    changed: changed ?? oldGroupFormat + newGroupFormat,
    unchanged: flags.unchangedGroupFormat ?? '%=',
  };
}

export function* formatMerged(
  runs: LineRun[],
  oldLines: string[],
  newLines: string[],
  flags: DiffFlags,
): Generator<string> {
  const groups = groupFormats(flags);
  const formatLines = (format: string | undefined, lines: string[], start: number, end: number): string =>
    lines
      .slice(start, end)
      .map((line, i) =>
        expand(
          format ?? flags.lineFormat ?? '%l\n',
          (letter) => {
            if (letter === 'L') return line;
            return letter === 'l' ? withoutNewline(line) : undefined;
          },
          (letter) => (letter === 'n' ? start + i + 1 : undefined),
        ),
      )
      .join('');
  for (const run of runs) {
    const { oldStart, oldEnd, newStart, newEnd, equal } = run;
    const text = (letter: string): string | undefined => {
      if (letter === '>') return formatLines(flags.newLineFormat, newLines, newStart, newEnd);
      if (letter !== '<' && letter !== '=') return undefined;
      return formatLines(letter === '<' ? flags.oldLineFormat : flags.unchangedLineFormat, oldLines, oldStart, oldEnd);
    };
    const number = (letter: string): number | undefined => {
      const [start, end] = letter < 'a' ? [newStart, newEnd] : [oldStart, oldEnd];
      return [start, start + 1, end, end + 1, end - start]['eflmn'.indexOf(letter.toLowerCase())];
    };
    yield expand(groups[equal ? 'unchanged' : kindOfChange(run)], text, number);
  }
}
