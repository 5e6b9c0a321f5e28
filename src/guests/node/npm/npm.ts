import { CommandError, defineCommand, UsageError } from '../../../kernel/index.ts';
import { editFields } from './fields.ts';
import { initPackage } from './init.ts';
import { runInstalled } from './npx.ts';
import { NO_REGISTRY } from './package.ts';
import { listScripts, runScript } from './scripts.ts';

/** The release of npm whose behaviour this one follows. */
const NPM_VERSION = '11.0.0';
const SHORTCUTS = new Map(Object.entries({ t: 'test', tst: 'test', test: 'test', start: 'start', stop: 'stop' }));
const LOCAL_COMMANDS = ['init', 'pkg', 'run', 'run-script', 'exec', 'x', ...SHORTCUTS.keys()];

/** Another command is refused for what it is, not for the first of its options. */
function rewrite(args: readonly string[]): readonly string[] {
  const command = args.find((arg, i) => !arg.startsWith('-') && args[i - 1] !== '--prefix');
  if (command !== undefined && !LOCAL_COMMANDS.includes(command))
    throw new CommandError(`'npm ${command}' ${NO_REGISTRY}`);
  return args[0] === '--version' ? ['-v'] : args;
}

export const npm = defineCommand({
  name: 'npm',
  summary: 'Make and edit a package.json, and run its scripts. Installing packages needs WebContainer.',
  usage: 'init -y | pkg get|set|delete [KEY[=VALUE]]... | run [SCRIPT] [-- ARGUMENT...] | test | start | exec PROGRAM',
  rewrite,
  options: {
    yes: { short: 'y', help: 'take the defaults for init' },
    json: { help: 'take the values of pkg set as JSON' },
    silent: { short: 's', help: 'print only what the scripts print' },
    ifPresent: { help: 'accept a missing script' },
    ignoreScripts: { help: 'leave out the pre and post scripts' },
    prefix: { value: 'DIRECTORY', help: 'work in DIRECTORY' },
    v: { short: 'v', long: false, help: 'print the version of npm that it follows' },
  },
  missing: ['-w', '--workspace', '--workspaces'],
  *run(proc, options, [command, ...args]) {
    if (options.v) return proc.stdout.print(`${NPM_VERSION}\n`);
    if (command === undefined) throw new UsageError('missing command');
    if (options.prefix) proc.fs.chdir(options.prefix);
    if (command === 'exec' || command === 'x') return yield* runInstalled(proc, args);
    if (command === 'pkg') return editFields(proc, args, options.json);
    if (command === 'init') {
      if (args.length > 0) throw new CommandError(`'npm init ${args[0]}' ${NO_REGISTRY}`);
      if (!options.yes) throw new UsageError("the local npm asks no questions: use 'npm init -y'");
      return initPackage(proc, options.silent);
    }
    const script = SHORTCUTS.get(command) ?? args.shift();
    return script === undefined ? listScripts(proc) : yield* runScript(proc, script, args, options);
  },
});
