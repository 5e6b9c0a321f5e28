import { characterCount, sliceCharacters } from '../../text/characters.ts';
import { joinRawBytes, splitIntoBytes } from '../../text/codec.ts';
import { IndexedArray } from '../state/arrays.ts';
import { ShellError } from '../state/errors.ts';
import { valueOfVariable } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { inByteLocale } from './locale.ts';
import type { Expansion, Subject } from './subject.ts';

const negativeLength = (length: number): ShellError => new ShellError(`${length}: substring expression < 0`);

/** `${x:offset:length}` */
export function slice(
  sh: ShellState,
  { value, place }: Subject,
  offset: number,
  length: number | undefined,
): Expansion {
  if (value === undefined) return undefined;
  if (typeof value === 'string') {
    return inByteLocale(sh, value)
      ? joinRawBytes(sliceText(splitIntoBytes(value), offset, length))
      : sliceText(value, offset, length);
  }
  const stored = place && valueOfVariable(sh, place.name, sh.variables.get(place.name));
  if (typeof stored === 'string') return sliceText(stored, offset, length);
  const items = place ? value : [sh.scriptName, ...value];
  const start = offset < 0 ? offset + (stored instanceof IndexedArray ? stored.end : items.length) : offset;
  let first = start;
  // An offset counts indices, not elements; bash counts an associative array's from 1.
  if (stored instanceof IndexedArray)
    first = stored.size === stored.end ? start : stored.keys().findIndex((key) => key >= start);
  else if (stored && start > 0) first = start - (offset > 0 ? 1 : 0);
  if (start < 0 || first < 0 || first > items.length) return [];
  if (length !== undefined && length < 0) throw negativeLength(length);
  return items.slice(first, length === undefined ? undefined : first + length);
}

function sliceText(text: string, offset: number, length: number | undefined): string {
  const count = characterCount(text);
  const start = offset < 0 ? count + offset : offset;
  if (start < 0 || start > count) return '';
  const end = length === undefined ? count : length < 0 ? count + length : start + length;
  if (end < start) throw negativeLength(length ?? 0);
  return count === text.length ? text.slice(start, end) : sliceCharacters(text, start, end);
}
