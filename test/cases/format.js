// Reads and writes `.cases` files. README.md in this folder describes the format.

const TITLE = '#### ';
const SECTION = '#--- ';
const QUOTED = '#> ';

/** Characters that cannot be seen, or that an editor may change. A tab and a plain space are neither. */
const INVISIBLE = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}]/gu;

const escapeUnits = (text) =>
  text
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

function needsQuoting(line, isLast) {
  const looksLikeMarker = [TITLE, SECTION, QUOTED].some((marker) => line.startsWith(marker));
  const endsInBlanks = /[\t ]\n/.test(line) || (isLast && line === '\n');
  return looksLikeMarker || endsInBlanks || !line.endsWith('\n') || line.search(INVISIBLE) >= 0;
}

function writeText(text) {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const quote = (line) => `${QUOTED}${JSON.stringify(line).replace(INVISIBLE, escapeUnits)}\n`;
  return lines.map((line, index) => (needsQuoting(line, index === lines.length - 1) ? quote(line) : line)).join('');
}

/** Empty lines at the end of a section only set it apart from what follows. */
function readText(lines) {
  const unquote = (line) => {
    if (!/^#> ".*"$/.test(line)) throw new Error(`a JSON string must follow "${QUOTED}": ${line}`);
    return JSON.parse(line.slice(QUOTED.length));
  };
  return lines
    .slice(0, lines.findLastIndex((line) => line !== '') + 1)
    .map((line) => (line.startsWith(QUOTED) ? unquote(line) : `${line}\n`))
    .join('');
}

/** Cuts lines at each one that starts with the marker. Gives the lines before the first, and then the parts. */
function cutAt(marker, lines) {
  const parts = [{ lines: [] }];
  for (const line of lines) {
    if (line.startsWith(marker)) parts.push({ heading: line.slice(marker.length).trim(), lines: [] });
    else parts.at(-1).lines.push(line);
  }
  return [parts[0].lines, parts.slice(1)];
}

/** Gives the name and the value of the field of a case that a section fills. */
function readSection({ heading, lines }) {
  const text = readText(lines);
  if (heading === 'stdout' || heading === 'stderr') return [heading, text];
  const status = /^status (\d+)$/.exec(heading);
  if (status && text !== '') throw new Error(`text follows the status: ${text.split('\n')[0]}`);
  if (status) return ['exitCode', Number(status[1])];
  const exception = /^our stderr: (.+)$/.exec(heading);
  if (exception) return ['exception', { reason: exception[1], stderr: text }];
  throw new Error(`unknown section: ${SECTION}${heading}`);
}

function readCase({ heading: title, lines }) {
  try {
    const [script, sections] = cutAt(SECTION, lines);
    const fields = sections.map(readSection);
    if (new Map(fields).size < fields.length) throw new Error('a section occurs twice');
    return { title, script: readText(script), stdout: '', stderr: '', ...Object.fromEntries(fields) };
  } catch (error) {
    throw new Error(`in the case "${title}": ${error.message}`);
  }
}

/**
 * Gives the `note` above the first title, and the `cases`: `{ title, script, stdout, stderr, exitCode, exception }`.
 * `exitCode` is missing where a case has not been recorded yet. `exception`, if any, is `{ reason, stderr }`.
 */
export function parseCases(text) {
  const [note, parts] = cutAt(TITLE, text.replace(/^\ufeff/, '').split(/\r?\n/));
  const cases = parts.map(readCase);
  const titles = cases.map(({ title }) => title);
  const repeated = titles.find((title, index) => titles.indexOf(title) < index);
  if (repeated !== undefined) throw new Error(`two cases have the title "${repeated}"`);
  return { note: readText(note), cases };
}

function writeCase({ title, script, stdout, stderr, exitCode, exception }) {
  const section = (heading, text = '') => `${SECTION}${heading}\n${writeText(text)}`;
  return [
    `${TITLE}${title}\n${writeText(script)}`,
    stdout ? section('stdout', stdout) : '',
    stderr ? section('stderr', stderr) : '',
    exception ? section(`our stderr: ${exception.reason}`, exception.stderr) : '',
    exitCode === undefined ? '' : section(`status ${exitCode}`),
  ].join('');
}

export const formatCases = ({ note, cases }) =>
  [...(note ? [writeText(note)] : []), ...cases.map(writeCase)].join('\n');
