// Type-checks the samples of docs/stacks.md with the real packages, and runs drive.js on them.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '@playwright/test';
import { createConsumer } from '../../support/consumer.js';

const PACKAGES = [
  '@anthropic-ai/sdk@1.25.0',
  '@langchain/core@1.5.1',
  '@langchain/langgraph',
  '@openai/agents@0.20.0',
  '@types/node@20',
  '@vercel/sandbox@3.9.1',
  'ai@7',
  'bash-tool@1.3.19',
  'deepagents@1.16.2',
  'langchain@1.6.7',
  'zod@4',
];
const GIVEN = `declare const sandbox: import('tabshell').Sandbox;
declare const tools: typeof import('./sample-0.js').tools;`;
const USES = `import { createDeepAgent } from 'deepagents';
import { backend } from './sample-5.js';
export const agent = () => createDeepAgent({ backend });`;

test('each stack compiles and runs', () => {
  const samples = [...readFileSync('docs/stacks.md', 'utf8').matchAll(/^```ts\n(.*?)^```/gms)];
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', skipLibCheck: true, types: ['node'] };
  const { root } = createConsumer({
    ...Object.fromEntries(samples.map(([, code], index) => [`sample-${index}.ts`, code])),
    'given.d.ts': GIVEN,
    'uses.ts': USES,
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'drive.js': readFileSync('test/projects/stacks/drive.js'),
  });
  const install = ['install', '--ignore-scripts', '--legacy-peer-deps', '--no-audit', '--silent', ...PACKAGES];
  execFileSync('npm', install, { cwd: root });
  const run = (command, ...args) => spawnSync(command, args, { cwd: root, encoding: 'utf8', timeout: 300_000 });
  expect(run(resolve('node_modules/.bin/tsc'), '-p', '.')).toMatchObject({ stdout: '', status: 0 });
  const { status, stdout } = run(process.execPath, 'drive.js');
  expect(status, stdout).toBe(0);
  expect(stdout).toContain('# pass 6');
  rmSync(root, { recursive: true });
});
