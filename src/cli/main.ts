#!/usr/bin/env node
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import { createSandbox } from '../sandbox/index.ts';
import type { ProfileName } from '../tools/index.ts';
import { type MountedRoot, mountRoot } from './root.ts';
import { runInteractive, runPiped } from './run.ts';

const HELP = `Usage: tabshell [OPTION]...                        an interactive shell, or the script on standard input
       tabshell [OPTION]... -c SCRIPT [NAME [ARG]...]
       tabshell [OPTION]... FILE [ARG]...
       tabshell mcp [OPTION]...                    an MCP server on standard input and output

bash in memory. Without --write, it never writes to the disk.

  --root DIR                  show DIR at /workspace
  --write                     write the changes to DIR after each call
  --network PREFIX            allow GET and HEAD on URLs with this prefix; may be repeated
  --timeout SECONDS           end a script, or by default an MCP call, after this long
  --profile NAME              for mcp: stateless (the default), persistent, argv or strict
  --help, --version
`;

const OPTIONS = {
  command: { type: 'string', short: 'c' },
  root: { type: 'string' },
  write: { type: 'boolean' },
  network: { type: 'string', multiple: true },
  timeout: { type: 'string' },
  profile: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

/** What follows a script's name is the script's, even where it looks like an option. */
function splitArguments(args: string[]): { own: string[]; operands: string[] } {
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const first = tokens.find(({ kind }) => kind === 'positional')?.index ?? args.length;
  return args[first] === 'mcp'
    ? { own: args.toSpliced(first, 1), operands: ['mcp'] }
    : { own: args.slice(0, first), operands: args.slice(first) };
}

/** Writes the changes back, prints what could not be written, and tells whether all was written. */
async function save(root: MountedRoot | undefined): Promise<boolean> {
  const problems = (await root?.save()) ?? [];
  for (const problem of problems) process.stderr.write(`tabshell: ${problem}\n`);
  return problems.length === 0;
}

async function main(): Promise<number> {
  const { own, operands } = splitArguments(process.argv.slice(2));
  const { values } = parseArgs({ args: own, options: OPTIONS });
  if (values.help || values.version) {
    process.stdout.write(values.help ? HELP : `${version}\n`);
    return 0;
  }
  const seconds = values.timeout === undefined ? undefined : Number(values.timeout);
  if (seconds !== undefined && !(seconds > 0)) throw new Error('--timeout must be a number of seconds above 0');
  if (values.write && values.root === undefined) throw new Error('--write needs --root');
  const sandbox = await createSandbox({ network: values.network && { allow: values.network } });
  const run = (...args: string[]): Promise<number> =>
    runPiped(sandbox, ['bash', ...args], (seconds ?? Infinity) * 1000);

  async function start(root: MountedRoot | undefined): Promise<number> {
    const [first, ...rest] = operands;
    if (values.command !== undefined) return run('-c', '--', values.command, ...operands);
    if (first === undefined && !(process.stdin.isTTY && process.stdout.isTTY)) return run();
    if (first === undefined) {
      sandbox.on('call', () => void save(root));
      return runInteractive(sandbox);
    }
    if (first !== 'mcp') return run('-c', '--', await readFile(first, 'utf8'), basename(first), ...rest);
    const { serveMcp } = await import('./mcp.ts');
    const profile = (values.profile ?? 'stateless') as ProfileName;
    await serveMcp(sandbox, { profile, timeoutSeconds: seconds }, version, root);
    return 0;
  }

  try {
    const root = values.root === undefined ? undefined : await mountRoot(sandbox, values.root, values.write === true);
    const status = await start(root);
    const isSaved = await save(root);
    return status === 0 && !isSaved ? 1 : status;
  } finally {
    await sandbox.dispose();
  }
}

process.exitCode = await main().catch((error: Error) => {
  process.stderr.write(`tabshell: ${error.message}\n`);
  return 2;
});
process.stdin.destroy();
