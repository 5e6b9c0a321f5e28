import { CommandError, defineCommand, type Process, type Task, UsageError } from '../../../kernel/index.ts';
import { searchPath } from '../../../kernel/programs.ts';
import { NO_REGISTRY, withInstalledPrograms } from './package.ts';

/** All that they do with a file is run its TypeScript, which the local node does itself. */
const TYPESCRIPT_RUNNERS = ['tsx', 'ts-node'];

export function* runInstalled(proc: Process, [name, ...args]: readonly string[]): Task<number> {
  if (name === undefined) throw new UsageError('missing program');
  const env = withInstalledPrograms(proc, proc.fs.getcwd());
  if (searchPath(proc.fs, name, env.get('PATH'))) return yield* proc.run([name, ...args], { env });
  if (TYPESCRIPT_RUNNERS.includes(name)) return yield* proc.run(['node', ...args], { env });
  throw new CommandError(`${name} is not installed, and fetching it ${NO_REGISTRY}`);
}

export const npx = defineCommand({
  name: 'npx',
  summary: 'Run a program from node_modules/.bin. Fetching one needs WebContainer.',
  usage: '[OPTION]... PROGRAM [ARGUMENT]...',
  stopAtOperand: true,
  options: {
    yes: { short: 'y', help: 'ask nothing, as always' },
    noInstall: { help: 'fetch nothing, as always' },
  },
  missing: ['-p', '--package', '-c', '--call'],
  run: (proc, _options, operands) => runInstalled(proc, operands),
});
