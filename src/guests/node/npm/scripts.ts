import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import { singleQuote } from '../../../text/quote.ts';
import { NODE_VERSION } from '../protocol.ts';
import { type Package, withInstalledPrograms } from './package.ts';

/** The release of npm whose behaviour this one follows. */
export const NPM_VERSION = '11.0.0';
const LIFECYCLE = ['test', 'start', 'stop', 'restart'].flatMap((name) => [`pre${name}`, name, `post${name}`]);

export interface ScriptOptions {
  readonly silent?: boolean;
  readonly ifPresent?: boolean;
  readonly ignoreScripts?: boolean;
}

export const quote = (arg: string): string => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : singleQuote(arg));

export function* runOne(
  proc: Process,
  { directory, manifest }: Package,
  event: string,
  script: string,
  args: readonly string[],
  silent = false,
): Task<number> {
  const { name, version } = manifest;
  const id = name && version ? `${name}@${version} ` : '';
  if (!silent)
    proc.stdout.print(`\n> ${id}${event}\n> ${[script.trim().replaceAll('\n', '\n> '), ...args].join(' ')}\n\n`);
  const variables = {
    INIT_CWD: proc.fs.getcwd(),
    PWD: directory,
    npm_config_user_agent: `npm/${NPM_VERSION} node/v${NODE_VERSION} linux x64 workspaces/false`,
    npm_node_execpath: '/usr/bin/node',
    npm_lifecycle_event: event,
    npm_lifecycle_script: script,
    npm_package_json: `${directory}/package.json`,
    ...(name && { npm_package_name: name }),
    ...(version && { npm_package_version: version }),
  };
  const env = new Map([...withInstalledPrograms(proc, directory), ...Object.entries(variables)]);
  return yield* proc.run(['/bin/sh', '-c', [script, ...args.map(quote)].join(' ')], { cwd: directory, env });
}

/** Runs a script of package.json between its `pre` and `post` scripts. */
export function* runScript(
  proc: Process,
  found: Package,
  name: string,
  args: readonly string[],
  options: ScriptOptions,
): Task<number> {
  const scripts = new Map(
    Object.entries(found.manifest.scripts ?? {}).filter(([, script]) => typeof script === 'string'),
  );
  if (!scripts.has('start') && proc.fs.find(`${found.directory}/server.js`)) scripts.set('start', 'node server.js');
  if (!scripts.has(name)) {
    if (options.ifPresent) return 0;
    throw new CommandError(`Missing script: "${name}". To see the scripts, run: npm run`);
  }
  for (const event of options.ignoreScripts ? [name] : [`pre${name}`, name, `post${name}`]) {
    const script = scripts.get(event);
    const status = script ? yield* runOne(proc, found, event, script, event === name ? args : [], options.silent) : 0;
    if (status !== 0) return status;
  }
  return 0;
}

/** Runs those of a package's scripts that it has, and throws if one fails. */
export function* runEvents(proc: Process, found: Package, events: readonly string[], options: ScriptOptions): Task {
  for (const event of options.ignoreScripts ? [] : events) {
    const script = found.manifest.scripts?.[event];
    const status = script ? yield* runOne(proc, found, event, script, [], options.silent) : 0;
    if (status !== 0) throw new CommandError(`the ${event} script of ${found.directory} failed`, status);
  }
}

export function listScripts(proc: Process, { manifest }: Package): void {
  const { name, version, scripts = {} } = manifest;
  const list = (lifecycle: boolean): string =>
    Object.entries(scripts)
      .filter(([event]) => LIFECYCLE.includes(event) === lifecycle)
      .map(([event, script]) => `  ${event}\n    ${script}\n`)
      .join('');
  const [lifecycle, others] = [list(true), list(false)];
  const id = `${name}@${version}`;
  if (lifecycle) proc.stdout.print(`Lifecycle scripts included in ${id}:\n${lifecycle}`);
  if (others)
    proc.stdout.print(
      `${lifecycle ? '' : `Scripts `}available ${lifecycle ? '' : `in ${id} `}via \`npm run\`:\n${others}`,
    );
}
