import { HOME } from '../../../fs/locations.ts';
import { CommandError, defineCommand, type Process, type Task, UsageError } from '../../../kernel/index.ts';
import { searchPath } from '../../../kernel/programs.ts';
import { manifestIn, programsOf, withInstalledPrograms } from './package.ts';
import { readSettings } from './registry.ts';
import { splitArgument } from './spec.ts';

/** Programs that only run a TypeScript file. This node does that itself, so they are not fetched. */
const TYPESCRIPT_RUNNERS = ['tsx', 'ts-node'];

interface ExecOptions {
  /** The packages to take the program from. Without any, the program's name is that of its package. */
  readonly packages: readonly string[];
  readonly mayInstall: boolean;
  readonly registry?: string;
}

/** The program that stands for a package: its only one, or the one with its name. */
function mainProgramOf(proc: Process, directory: string): string | undefined {
  const manifest = manifestIn(proc.fs, directory) ?? {};
  const programs = programsOf(manifest);
  const names = Object.keys(programs);
  return new Set(Object.values(programs)).size === 1
    ? names[0]
    : names.find((name) => name === manifest.name?.split('/').at(-1));
}

/** Installs packages apart from the project, once, and gives the folder. */
function* fetchPackages(proc: Process, specs: readonly string[], registry: string | undefined): Task<string> {
  const { fs } = proc;
  const directory = `${HOME}/.npm/_npx/${encodeURIComponent(specs.join(' ')).slice(0, 200)}`;
  const isLocal = specs.some((spec) => splitArgument(spec)[0] === undefined);
  if (fs.find(`${directory}/package-lock.json`) && !isLocal && !specs.some((spec) => spec.endsWith('@latest')))
    return directory;
  fs.mkdirAll(directory);
  fs.writeFile(`${directory}/package.json`, '{}\n');
  const placed = specs.map((spec) =>
    fs.find(spec) && splitArgument(spec)[0] === undefined ? fs.realpath(spec) : spec,
  );
  const flags = ['--silent', '--prefix', directory, ...(registry ? ['--registry', registry] : [])];
  const status = yield* proc.run(['npm', 'install', ...flags, '--', ...placed]);
  if (status !== 0) throw new CommandError(`${specs.join(' ')} is not installed, and could not be fetched`, status);
  return directory;
}

export function* runProgram(
  proc: Process,
  [word, ...args]: readonly string[],
  { packages, mayInstall, registry }: ExecOptions,
): Task<number> {
  if (word === undefined) throw new UsageError('missing program');
  const cwd = proc.fs.getcwd();
  const env = new Map(withInstalledPrograms(proc, cwd));
  const [name, range] = splitArgument(word);
  const local =
    name && !range && packages.length === 0 ? (mainProgramOf(proc, `${cwd}/node_modules/${name}`) ?? name) : undefined;
  const installed =
    local && [word, local].find((program) => !program.includes('/') && searchPath(proc.fs, program, env.get('PATH')));
  if (installed) return yield* proc.run([installed, ...args], { env });
  if (TYPESCRIPT_RUNNERS.includes(word)) return yield* proc.run(['node', ...args], { env });
  if (!mayInstall) throw new CommandError(`${word} is not installed`);
  const directory = yield* fetchPackages(
    proc,
    packages.length > 0 ? packages : [word],
    registry ?? readSettings(proc, cwd).get('registry'),
  );
  const [fetched] = Object.keys(manifestIn(proc.fs, directory)?.dependencies ?? {});
  const program = packages.length > 0 ? word : mainProgramOf(proc, `${directory}/node_modules/${fetched}`);
  if (!program) throw new CommandError(`could not determine which program of ${word} to run`);
  env.set('PATH', `${directory}/node_modules/.bin:${env.get('PATH')}`);
  if (!searchPath(proc.fs, program, env.get('PATH'))) throw new CommandError(`${program}: not found`, 127);
  return yield* proc.run([program, ...args], { env });
}

export const npx = defineCommand({
  name: 'npx',
  summary: 'Run a program from node_modules/.bin, or else from a package that is fetched for it.',
  usage: '[OPTION]... PROGRAM[@VERSION] [ARGUMENT]...',
  stopAtOperand: true,
  options: {
    package: { short: 'p', value: 'SPEC', repeats: true, help: 'take the program from this package' },
    registry: { value: 'URL', help: 'take packages from URL' },
    noInstall: { long: ['no-install', 'no'], help: 'fetch nothing' },
    yes: { short: 'y', help: 'ask nothing, as always' },
  },
  missing: ['-c', '--call'],
  run: (proc, { package: packages, noInstall, registry }, operands) =>
    runProgram(proc, operands, { packages, mayInstall: !noInstall, registry }),
});
