import { describe, expect, test, vi } from 'vitest';

// Test files share their modules, and another one may have loaded re2js already.
vi.resetModules();
const { compileRegex, loadRegexEngine, RegexEngineNeeded } = await import('../../../src/text/regex/index.ts');

const extended = (source) => compileRegex(source, { dialect: 'extended' });

describe('before re2js is loaded', () => {
  test.each([
    'GET|POST|PUT',
    'x(a|ab)',
    '^[[:space:]]*(#|$)',
    '([0-9]+)\\.([0-9]+)\\.[0-9]+\\.[0-9]+',
    '([0-9]{1,3}\\.){3}[0-9]{1,3}',
    '.*"name": "(.*)".*',
    '^(.*),(.*),(.*)$',
    '[a-z0-9._]+@[a-z0-9.-]+\\.[a-z]{2,}',
    '^ +| +$',
    '"([^"\\\\]|\\\\.)*"',
    '-?[0-9]+(\\.[0-9]+)?',
  ])('%s compiles', (source) => expect(() => extended(source)).not.toThrow());

  test.each(['^(a+)+$', '(a|aa)*b', 'x(a|ab)d?', 'a?(ab)?', '(a?){30}a{30}'])('%s asks for it', (source) =>
    expect(() => extended(source)).toThrow(RegexEngineNeeded),
  );
});

describe('with re2js', () => {
  test.each([
    ['extended', 'x(a|ab)', 'xabc', ['xab', 'ab']],
    ['extended', 'x(a|ab)d?', 'xabc', ['xab', 'ab']],
    ['extended', '^(a+)+$', `${'a'.repeat(60)}!`, undefined],
    ['extended', '\\<([[:alpha:]]|[[:upper:]]b)+\\>', '1 ab', ['ab', 'b']],
    ['extended', '(.|[[:space:]]|[[:print:]])*', 'é\udcffa', ['é', 'é']],
    ['extended', '.*a.*b.*c', 'ab'.repeat(20_000), undefined],
    ['basic', '\\(a*\\)b\\1+', 'aabaa+', ['aabaa+', 'aa']],
    ['basic', '\\bé\\w*', 'aé été', ['été']],
    ['awk', '[\\]\\t]+\\y', 'a]\tb', [']\t']],
    ['perl', 'id=\\K(\\d+?)(?=0)', 'id=120', ['12', '12']],
    ['perl', 'a(?i)b++(c)', 'ABc aBbC', ['aBbC', 'C']],
  ])('%s %s', async (dialect, source, text, groups) => {
    await loadRegexEngine();
    expect(compileRegex(source, { dialect }).exec(text)?.groups.slice()).toEqual(groups);
  });
});

test.each([
  ['a(', 'Unmatched ( or \\('],
  ['[b-a]', 'Invalid range end'],
  ['(a)\\2', 'Invalid back reference'],
  ['*a', 'Invalid preceding regular expression'],
])('%s is refused', (source, message) => expect(() => extended(source)).toThrow(message));

test('a look-ahead in a counted loop still matches once the engine has optimised it', () => {
  const regex = extended('((\\<a+)){1,2}\\w{1,2}b{1,2}');
  expect([1, 2, 3].map(() => regex.test('aAba b'))).toEqual([true, true, true]);
});

test('refuses a back-reference that the native engine would get wrong', () => {
  expect(() => compileRegex('((a)|b)*\\2', { dialect: 'extended' })).toThrow('is not supported');
  expect(compileRegex('^((a)\\2|b)*$', { dialect: 'extended' }).test('aabaa')).toBe(true);
});

test.each([
  ['^', [0, 5]],
  ['$', [4, 6]],
  ['\\B', []],
  ['^$', []],
])('%s finds no empty match inside a character above U+FFFF', (source, starts) => {
  const regex = compileRegex(source, { dialect: 'extended', multiline: true });
  const text = 'a😀b\nc';
  const found = [];
  for (let match = regex.exec(text); match; match = regex.next(text, match)) found.push(match.start);
  expect(found).toEqual(starts);
  expect(regex.test(text)).toBe(starts.length > 0);
});
