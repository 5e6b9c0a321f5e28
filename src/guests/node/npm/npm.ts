import { joinPath } from '../../../fs/paths.ts';
import { CommandError, defineCommand, type Process, type Task, UsageError } from '../../../kernel/index.ts';
import { NEEDS_WEBCONTAINER, NODE_VERSION } from '../protocol.ts';
import { editFields } from './fields.ts';
import { changeGlobalPackages, GLOBAL_DIRECTORY } from './global.ts';
import { initPackage } from './init.ts';
import { changePackages, type InstallAction } from './install.ts';
import { listPackages } from './list.ts';
import { runProgram } from './npx.ts';
import { type NpmOptions, OPTIONS, WITHOUT_EFFECT } from './options.ts';
import { pack } from './pack.ts';
import { manifestIn, type Package } from './package.ts';
import { listScripts, NPM_VERSION, runScript } from './scripts.ts';
import { splitArgument } from './spec.ts';
import { changeVersion } from './version.ts';
import { viewPackage } from './view.ts';
import { choosePackages, findProject, type Project } from './workspaces.ts';

type Subcommand = (proc: Process, args: readonly string[], options: NpmOptions) => Task<number>;

function projectOf({ fs }: Process, options: NpmOptions): Project {
  const directory = options.global ? GLOBAL_DIRECTORY : undefined;
  return findProject(fs, directory ? { directory, manifest: manifestIn(fs, directory) ?? {} } : undefined);
}

const changing = (action: InstallAction): Subcommand =>
  function* (proc, args, options) {
    if (options.dryRun) throw new UsageError(`--dry-run is not supported for ${action}`);
    if (options.global) yield* changeGlobalPackages(proc, action, args, options);
    else
      yield* changePackages(
        proc,
        action,
        args,
        options,
        options.prefix && !manifestIn(proc.fs, '.') ? proc.fs.getcwd() : undefined,
      );
    return proc.failed ? 1 : 0;
  };

/** Runs `act` in each chosen package, and goes on after a failure. Gives the last status that was not 0. */
function* inEachPackage(
  proc: Process,
  options: NpmOptions,
  act: (found: Package, project: Project) => Task<number>,
): Task<number> {
  const project = projectOf(proc, options);
  const chosen = choosePackages(proc.fs, project, options);
  let worst = 0;
  for (const found of chosen) {
    try {
      worst = (yield* act(found, project)) || worst;
    } catch (error) {
      if (!(error instanceof CommandError) || chosen.length === 1) throw error;
      proc.warn(`${found.manifest.name}: ${error.message}`);
      worst = 1;
    }
  }
  return worst;
}

const run: Subcommand = (proc, [script, ...args], options) =>
  inEachPackage(proc, options, function* (found) {
    if (script !== undefined) return yield* runScript(proc, found, script, args, options);
    listScripts(proc, found);
    return 0;
  });

const running =
  (script: string): Subcommand =>
  (proc, args, options) =>
    run(proc, [script, ...args], options);

/** Runs a command in each chosen workspace's folder, or where npm was started if none is chosen. */
const inFolders =
  (command: Subcommand): Subcommand =>
  (proc, args, options) =>
    options.workspaces || options.workspace.length > 0
      ? inEachPackage(proc, options, ({ directory }) => {
          proc.fs.chdir(directory);
          return command(proc, args, options);
        })
      : command(proc, args, options);

const exec: Subcommand = (proc, args, { package: packages, registry }) =>
  runProgram(proc, args, { packages, mayInstall: true, registry });

const COMMANDS: Readonly<Record<string, Subcommand>> = {
  'install i add in isntall': changing('install'),
  'ci clean-install': changing('ci'),
  'uninstall remove rm r un': changing('uninstall'),
  'update up upgrade': changing('update'),
  'run run-script': run,
  'test t tst': running('test'),
  start: running('start'),
  stop: running('stop'),
  'exec x': inFolders(exec),
  pkg: inFolders(function* (proc, args, { json }) {
    editFields(proc, args, json);
    return 0;
  }),
  *'ls list'(proc, names, options) {
    return listPackages(proc, projectOf(proc, options), names, options);
  },
  *root(proc, _args, options) {
    proc.stdout.print(`${joinPath(projectOf(proc, options).root.directory, 'node_modules')}\n`);
    return 0;
  },
  *'view info show v'(proc, args, options) {
    yield* viewPackage(proc, args, options);
    return 0;
  },
  *'init create'(proc, [starter, ...args], options) {
    if (starter !== undefined) {
      const [name = starter, range] = splitArgument(starter);
      const maker = /^@[^/]+$/.test(name) ? `${name}/create` : name.replace(/^(@[^/]+\/)?/, '$1create-');
      return yield* exec(proc, [range ? `${maker}@${range}` : maker, ...args], options);
    }
    if (!options.yes) throw new UsageError("the local npm asks no questions: use 'npm init -y'");
    if (options.workspace.length > 0) throw new UsageError("to start a workspace, run 'npm init -y' in its folder");
    initPackage(proc, options.silent);
    return 0;
  },
  *pack(proc, folders, options) {
    const reports: object[] = [];
    const packOne = function* (found: Package): Task<number> {
      reports.push(yield* pack(proc, found, options));
      return 0;
    };
    for (const folder of folders) {
      const manifest = manifestIn(proc.fs, folder);
      if (!manifest) throw new CommandError(`cannot pack ${folder}: it is no folder with a package.json`);
      yield* packOne({ directory: proc.fs.realpath(folder), manifest });
    }
    const status = folders.length > 0 ? 0 : yield* inEachPackage(proc, options, packOne);
    if (options.json) proc.stdout.print(`${JSON.stringify(reports, null, 2)}\n`);
    return status;
  },
  version: (proc, [wanted], options) =>
    inEachPackage(proc, options, function* (found, project) {
      const { name = 'package', version } = found.manifest;
      if (wanted !== undefined) yield* changeVersion(proc, project, found, wanted, options);
      else proc.stdout.print(`${JSON.stringify({ [name]: version, npm: NPM_VERSION, node: NODE_VERSION }, null, 2)}\n`);
      return 0;
    }),
};

const commandNamed = (name: string): Subcommand | undefined =>
  Object.entries(COMMANDS).find(([names]) => names.split(' ').includes(name))?.[1];

const SPELLINGS = new Map([
  ['--version', '-v'],
  ['-ws', '--workspaces'],
]);

function rewrite(args: readonly string[]): readonly string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  // Drop the options of an unknown command, so that the error names the command and not an option.
  if (end > 0 && args[0][0] !== '-' && !commandNamed(args[0])) return args.slice(0, 1);
  const own = args.slice(0, end).filter((arg) => !WITHOUT_EFFECT.test(arg));
  return [...own.map((arg) => SPELLINGS.get(arg) ?? arg), ...args.slice(end)];
}

export const npm = defineCommand({
  name: 'npm',
  summary: 'Install packages, edit package.json and run its scripts.',
  usage: 'install|ci|uninstall|update|ls|view|run|test|start|exec|init|pkg|pack|version|root [OPTION]... [ARGUMENT]...',
  rewrite,
  options: OPTIONS,
  *run(proc, options, [name, ...args]) {
    if (options.v) return proc.stdout.print(`${NPM_VERSION}\n`);
    if (name === undefined) throw new UsageError('missing command');
    const command = commandNamed(name);
    if (!command) {
      proc.kernel.host.emit('unsupported', { program: proc.name });
      throw new CommandError(`'npm ${name}' ${NEEDS_WEBCONTAINER}`);
    }
    if (options.prefix) proc.fs.chdir(options.prefix);
    return yield* command(proc, args, options);
  },
});
