import { parse } from 'unbash';
import { expect, test } from 'vitest';
import { isIncomplete } from '../../../src/shell/syntax/fragments.ts';
import { ShellParser } from '../../../src/shell/syntax/parser.ts';
import { printFunction } from '../../../src/shell/syntax/print.ts';
import { ParseError } from '../../../src/shell/syntax/scanner.ts';
import { casesIn } from '../../cases/files.js';

const SCRIPTS = ['scripting', 'background-jobs', 'maintaining-a-project', 'batch-jobs', 'mistakes']
  .flatMap((name) => casesIn(`test/cases/agent/${name}.cases`))
  .map(({ script }) => script);

function parseAll(source) {
  const parser = new ShellParser(source, { extglob: true, maxDepth: 200, alias: () => undefined });
  const commands = [];
  try {
    for (let command = parser.next(); command; command = parser.next()) commands.push(command);
    return commands;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return undefined;
  }
}

test('unbash agrees on which scripts are valid', () => {
  const broken = [
    'if a; then b',
    'a | | b',
    'echo "x',
    'for x in a; b; done',
    'case x in a) b',
    '{ a }',
    'a; ;',
    'f() a',
  ];
  expect(
    [...SCRIPTS, ...broken].filter((script) => (parseAll(script) === undefined) !== parse(script).errors?.length > 0),
  ).toEqual([]);
});

test('a printed function reads back as the same function, as export -f needs', () => {
  const reprint = (source) => printFunction('f', parseAll(source)[0].body);
  for (const printed of SCRIPTS.filter(parseAll).map((script) => reprint(`f() {\n${script}\n}`)))
    expect(reprint(printed)).toBe(printed);
});

test.each([
  'if a',
  'a |',
  'a &&',
  'echo "x',
  'echo $(a',
  'cat <<E\nx',
  'a \\',
  'f() {',
  'a=(1',
  'case x in',
  '[[ a &&',
])('%j is incomplete', (source) => {
  expect(isIncomplete(`${source}\n`)).toBe(true);
});

test.each(['a', 'a &', 'a # \\', 'echo )', 'cat <<E\nE', 'a \\\\'])('%j is complete', (source) => {
  expect(isIncomplete(`${source}\n`)).toBe(false);
});
