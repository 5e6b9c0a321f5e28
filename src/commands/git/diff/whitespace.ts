// Faulty white space, as `core.whitespace` and the attribute `whitespace` define it.
import { countByte, NEWLINE } from '../../../text/bytes.ts';
import { newSide } from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { attributeOf } from '../work/attributes.ts';
import type { ContentComparison } from './deltas.ts';

export interface WhitespaceRules {
  readonly checks: ReadonlySet<string>;
  readonly tabWidth: number;
}

const USUAL = ['blank-at-eol', 'blank-at-eof', 'space-before-tab'];

export function whitespaceRules(repo: Repository, path: string): WhitespaceRules {
  const declared = attributeOf(repo, path, 'whitespace');
  const text = typeof declared === 'string' ? declared : (repo.config.get('core.whitespace') ?? '');
  const checks = new Set(declared === false ? [] : USUAL);
  if (declared === true) checks.add('indent-with-non-tab');
  for (const word of typeof declared === 'boolean' ? [] : text.split(/[\s,]+/)) {
    const name = word.replace(/^-/, '');
    const names = 'trailing-space'.startsWith(name || '-')
      ? USUAL.slice(0, 2)
      : [
          [...USUAL, 'indent-with-non-tab', 'tab-in-indent', 'cr-at-eol'].find((one) => one.startsWith(name || '-')) ??
            '',
        ];
    for (const one of names) checks[word[0] === '-' ? 'delete' : 'add'](one);
  }
  if (checks.has('tab-in-indent') && checks.has('indent-with-non-tab'))
    throw fatal('cannot enforce both tab-in-indent and indent-with-non-tab');
  return { checks, tabWidth: Number(/tabwidth=(\d+)/.exec(text)?.[1] ?? 8) };
}

const indentFaultOf = (blanks: string): string => (blanks === '\t' ? 'tab in indent' : 'space before tab in indent');

/** Splits a line, which comes without its newline, into pieces. A piece of faulty white space names its fault. */
export function splitAtFaults(
  line: string,
  { checks, tabWidth }: WhitespaceRules,
): { text: string; fault?: string; isIndent?: boolean }[] {
  const ending = checks.has('cr-at-eol') && line.endsWith('\r') ? '\r' : '';
  const whole = line.slice(0, line.length - ending.length);
  let end = whole.length;
  while (checks.has('blank-at-eol') && /[ \t\r]/.test(whole[end - 1] ?? '')) end--;
  const tabs = /^[ \t]*\t/.exec(whole.slice(0, end))?.[0] ?? '';
  const indent = (tabs.match(/ +|\t/g) ?? []).map((text) => {
    const isFaulty = checks.has(text === '\t' ? 'tab-in-indent' : 'space-before-tab');
    return {
      text,
      isIndent: true,
      fault: isFaulty ? indentFaultOf(text) : undefined,
    };
  });
  const blanks = /^ */.exec(whole.slice(tabs.length, end))?.[0] ?? '';
  const tooMany = checks.has('indent-with-non-tab') && blanks.length >= tabWidth ? blanks : '';
  return [
    ...indent,
    { text: tooMany, fault: 'indent with spaces' },
    { text: whole.slice(tabs.length + tooMany.length, end) },
    { text: whole.slice(end), fault: 'trailing whitespace' },
    { text: ending, isIndent: true },
  ].filter(({ text }) => text);
}

export function faultsIn(line: string, rules: WhitespaceRules): string[] {
  const faults = new Set(splitAtFaults(withoutNewline(line), rules).map(({ fault }) => fault));
  return ['trailing whitespace', 'space before tab in indent', 'indent with spaces', 'tab in indent'].filter((fault) =>
    faults.has(fault),
  );
}

/** The number of the first of the blank lines that some hunks add to the end of a file, from 0. */
export function firstNewBlankAtEnd(
  { hunks, contents }: ContentComparison,
  { checks }: WhitespaceRules,
): number | undefined {
  const last = hunks.at(-1);
  if (!last || !checks.has('blank-at-eof')) return undefined;
  const [oldBlanks, newBlanks] = contents.map((bytes) => {
    let start = bytes.length;
    while (start > 0 && bytes[start - 1] <= 32) start--;
    return Math.max(0, countByte(bytes.subarray(start), NEWLINE) - (start > 0 ? 1 : 0));
  });
  return newBlanks > oldBlanks ? countByte(contents[1], NEWLINE) - newBlanks : undefined;
}

/** What `--check` finds in the added lines. */
export function whitespaceFaults(repo: Repository, path: string, comparison: ContentComparison): string {
  const rules = whitespaceRules(repo, path);
  const marker = new RegExp(`^([<=>|])\\1{${markerSizeOf(repo, path) - 1}}(\\s|$)`);
  let report = '';
  for (const hunk of comparison.hunks) {
    for (const [i, { mark, text }] of newSide(hunk).entries()) {
      if (mark !== '+') continue;
      const [place, faults] = [`${path}:${hunk.newStart + i + 1}`, faultsIn(text, rules)];
      if (marker.test(text)) report += `${place}: leftover conflict marker\n`;
      if (faults.length > 0) report += `${place}: ${faults.join(', ')}.\n+${withoutNewline(text)}\n`;
    }
  }
  const blank = firstNewBlankAtEnd(comparison, rules);
  return blank === undefined ? report : `${report}${path}:${blank + 1}: new blank line at EOF.\n`;
}

export const markerSizeOf = (repo: Repository, path: string): number =>
  Number(String(attributeOf(repo, path, 'conflict-marker-size'))) || 7;
