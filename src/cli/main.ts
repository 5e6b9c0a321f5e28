#!/usr/bin/env node
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import { createSandbox } from '../sandbox/index.ts';
import type { ProfileName } from '../tools/index.ts';
import { copyFolder } from './copy-folder.ts';
import { runInteractive, runPiped } from './run.ts';

const HELP = `Usage: tabshell [OPTION]...                        an interactive shell, or the script on standard input
       tabshell [OPTION]... -c SCRIPT [NAME [ARG]...]
       tabshell [OPTION]... FILE [ARG]...
       tabshell mcp [OPTION]...                    an MCP server on standard input and output

bash in memory. It never writes to the disk.

  --root DIR                  load a copy of DIR into /workspace
  --network PREFIX            allow GET and HEAD on URLs with this prefix; may be repeated
  --timeout SECONDS           end a script, or by default an MCP call, after this long
  --profile NAME              for mcp: stateless (the default), persistent, argv or strict
  --help, --version
`;

const OPTIONS = {
  command: { type: 'string', short: 'c' },
  root: { type: 'string' },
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

async function main(): Promise<number> {
  const { own, operands } = splitArguments(process.argv.slice(2));
  const { values } = parseArgs({ args: own, options: OPTIONS });
  if (values.help || values.version) {
    process.stdout.write(values.help ? HELP : `${version}\n`);
    return 0;
  }
  const seconds = values.timeout === undefined ? undefined : Number(values.timeout);
  if (seconds !== undefined && !(seconds > 0)) throw new Error('--timeout must be a number of seconds above 0');
  const sandbox = await createSandbox({
    network: values.network && { allow: values.network },
  });
  try {
    if (values.root !== undefined) await copyFolder(values.root, sandbox);
    const run = (...args: string[]): Promise<number> =>
      runPiped(sandbox, ['bash', ...args], (seconds ?? Infinity) * 1000);
    const [first, ...rest] = operands;
    if (values.command !== undefined) return await run('-c', '--', values.command, ...operands);
    if (first === undefined)
      return await (process.stdin.isTTY && process.stdout.isTTY ? runInteractive(sandbox) : run());
    if (first !== 'mcp') return await run('-c', '--', await readFile(first, 'utf8'), basename(first), ...rest);
    const { serveMcp } = await import('./mcp.ts');
    await serveMcp(
      sandbox,
      { profile: (values.profile ?? 'stateless') as ProfileName, timeoutSeconds: seconds },
      version,
    );
    return 0;
  } finally {
    await sandbox.dispose();
  }
}

process.exitCode = await main().catch((error: Error) => {
  process.stderr.write(`tabshell: ${error.message}\n`);
  return 2;
});
process.stdin.destroy();
