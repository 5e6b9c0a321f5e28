import fc from 'fast-check';
import { expect, test } from 'vitest';
import { property, soupOf } from '../support/property.ts';
import { caseFilesUnder } from './files.js';
import { formatCases, parseCases } from './format.js';

const text = soupOf(['a', ' ', '\t', '\n', '\n', '\r', '\0', '\ufeff', '\udcff', '"', '\\', '#### ', '#--- ', '#> ']);
const fields = fc.record({ script: text, stdout: text, stderr: text, exitCode: fc.nat(255) });

property('any texts come back exactly, also from a file saved with CRLF', [text, fc.array(fields)], (note, all) => {
  const file = { note, cases: all.map((one, index) => ({ title: `case ${index}`, ...one })) };
  const written = Buffer.from(formatCases(file)).toString();
  expect(parseCases(written)).toEqual(file);
  expect(parseCases(written.replaceAll('\n', '\r\n'))).toEqual(file);
});

test.each([
  ['#### a\n#--- stdot\n', 'in the case "a": unknown section'],
  ['#### a\n#--- our stderr:\n', 'unknown section'],
  ['#### a\n#--- stdout\n#--- stdout\n', 'occurs twice'],
  ['#### a\n#--- status 0\n### b\n', 'text follows the status'],
  ['#### a\n#> 1\n', 'a JSON string must follow'],
  ['#### a\n#### a\n', 'two cases have the title'],
])('%j is refused', (source, message) => {
  expect(() => parseCases(source)).toThrow(message);
});

test('every case file is in a folder whose cases are run', () => {
  const isRun = (file) => /^test\/(cases\/agent|commands|guests|shell)\//.test(file);
  expect(caseFilesUnder('test').filter((file) => !isRun(file))).toEqual([]);
});
