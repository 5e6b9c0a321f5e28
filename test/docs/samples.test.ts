import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { bin, scripts } from '../../package.json';
import { openSandbox } from '../support/sandbox.ts';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'test/cases/README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const SAMPLES = PAGES.flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)].map(([, language, code]) => ({
    page,
    language,
    code,
  })),
);
const samplesIn = (wanted) => SAMPLES.filter(({ language }) => wanted.includes(language));

/** What a sample may take for granted. */
const GIVEN = `declare const sandbox: import('tabshell').Sandbox;
declare const createSandbox: typeof import('tabshell').createSandbox;
declare const preview: HTMLIFrameElement;
declare const model: import('ai').LanguageModel;`;

test('every sample is of a kind that is checked', () => {
  // The widget's tests run the one in HTML.
  expect(SAMPLES.filter(({ language }) => !['ts', 'sh', 'console', 'json', 'html', 'text'].includes(language))).toEqual(
    [],
  );
});

test("TypeScript samples type-check against the built package's types", () => {
  const folder = 'dist/samples';
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(`${folder}/given.d.ts`, GIVEN);
  // The samples for other stacks need their packages, so test/projects checks those.
  const samples = samplesIn(['ts']).filter(({ page }) => page !== 'docs/stacks.md');
  for (const [index, { page, code }] of samples.entries()) {
    writeFileSync(
      `${folder}/${page.replace(/\W/g, '-')}-${index}.ts`,
      `${code.replaceAll("'../../", "'../../src/")}export {};`,
    );
  }
  const compilerOptions = { paths: {}, noUnusedLocals: false };
  writeFileSync(
    `${folder}/tsconfig.json`,
    JSON.stringify({ extends: resolve('tsconfig.json'), compilerOptions, include: ['*.ts'] }),
  );
  expect(spawnSync('npx', ['tsc', '-p', folder], { encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});

test.each(samplesIn(['console']))('the session in $page goes as shown', async ({ code }) => {
  const shell = await (await openSandbox()).shell();
  let transcript = '';
  for (const [line, command] of code.matchAll(/^\$ (.*)\n/gm)) transcript += line + (await shell.exec(command)).output;
  expect(transcript).toBe(code);
});

const LINES = samplesIn(['sh']).flatMap(({ code }) => code.trim().split('\n'));
const isScript = (line) => /^npm (start|test|run)\b/.test(line);
const isCli = (line) => line.startsWith('npx tabshell ');

test.each(LINES.filter(isScript))('%s is a script of the package', (line) => {
  expect(scripts).toHaveProperty([/^npm (?:run )?(\S+)/.exec(line)[1]]);
});

test.each(LINES.filter(isCli))('%s runs', (line) => {
  const command = line.replace('npx tabshell', `node ${bin.tabshell}`);
  expect(spawnSync('sh', ['-c', command], { encoding: 'utf8' })).toMatchObject({ stderr: '', status: 0 });
});

test.each(LINES.filter((line) => !isScript(line) && !isCli(line)))(
  '%s runs in a sandbox, as far as it can offline',
  async (line) => {
    const files = { 'requirements.txt': '', 'wheels/.keep': '' };
    const { exitCode, stderr } = await (await openSandbox({ files })).exec(line);
    expect(exitCode === 0 || /network|WebContainer/.test(stderr), stderr).toBe(true);
  },
);

test.each(samplesIn(['json']))('the JSON in $page parses', ({ code }) => {
  expect(JSON.parse(code)).toBeTypeOf('object');
});

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const text = readFileSync(page, 'utf8').replace(/^```.*?^```|`[^`\n]*`/gms, '');
  const isBroken = ([, file, fragment]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(target)) return true;
    const headings = readFileSync(target, 'utf8').match(/(?<=^#+ ).*/gm) ?? [];
    return (
      fragment &&
      !headings.some(
        (heading) =>
          heading
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-') === fragment,
      )
    );
  };
  expect([...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(isBroken).map(([link]) => link)).toEqual(
    [],
  );
});
