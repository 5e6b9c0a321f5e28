import { asSystemError, SystemError } from '../../fs/errors.ts';
import { upwardsFrom } from '../../fs/paths.ts';
import { call, defineCommand, loadContents, type Process, type Task } from '../../kernel/index.ts';
import { fatal, GitError } from './errors.ts';
import { Repository } from './repository.ts';
import * as subcommands from './subcommands/index.ts';
import { lines } from './wording.ts';

const SUBCOMMANDS = new Map(Object.values(subcommands).map((one) => [one.manual.name.slice('git '.length), one]));
const VERSION = 'version 2.39.5 (tabshell)';
const LISTING = `Commands:\n${lines(SUBCOMMANDS, ([name, { manual }]) => `  ${name.padEnd(18)}${manual.summary}`)}`;

const splitWords = (text: string): string[] =>
  (text.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s"'\\])+/g) ?? []).map((word) =>
    word.replace(
      /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/g,
      (_, double?: string, single?: string, escaped?: string) =>
        double?.replace(/\\(.)/g, '$1') ?? single ?? escaped ?? '',
    ),
  );

function* dispatch(proc: Process, [name, ...args]: readonly string[], expanded: string[] = []): Task<number> {
  if (name === 'help' && args.length > 0) return yield* dispatch(proc, [args[0], '--help']);
  if (name === undefined || name === 'help' || name === 'version') {
    proc.stdout.print(
      name === 'version' ? `git ${VERSION}\n` : `usage: git [-C DIR] [-c NAME=VALUE] COMMAND [ARG]...\n\n${LISTING}`,
    );
    return name ? 0 : 1;
  }
  const repo = Repository.discover(proc);
  const subcommand = SUBCOMMANDS.get(name);
  if (subcommand) return yield* subcommand.main(repo, args);
  const alias = repo.config.get(`alias.${name}`);
  if (alias === undefined) throw new GitError(`git: '${name}' is not a git command. See 'git --help'.`);
  if (alias.startsWith('!')) return yield* repo.runShell(alias.slice(1), args);
  if (expanded.includes(name)) throw fatal(`alias loop detected: expansion of '${expanded[0]}' does not terminate`);
  return yield* call(dispatch(proc, [...splitWords(alias), ...args], [...expanded, name]));
}

/** git reads files in places where it cannot wait, so a repository in a source that answers later is fetched first. */
function* loadRepository(proc: Process): Task {
  const { fs } = proc;
  if (!fs.tree.waitsForContents || fs.cwd.removed) return;
  const top = upwardsFrom(fs.getcwd()).find((folder) => fs.find(`${folder}/.git`));
  if (top) yield* loadContents(proc, top, (name) => name === 'node_modules');
}

function enter(proc: Process, directory: string): void {
  try {
    if (directory) proc.fs.chdir(directory);
  } catch (error) {
    throw fatal(`cannot change to '${directory}': ${asSystemError(error).message}`);
  }
}

export const git = defineCommand({
  name: 'git',
  summary: 'Keep the history of files.',
  usage: '[OPTION]... COMMAND [ARG]...',
  version: VERSION,
  usageStatus: 129,
  failureStatus: 128,
  stopAtOperand: true,
  options: {
    directory: { short: 'C', long: false, value: 'DIR', repeats: true, help: 'start in DIR' },
    settings: { short: 'c', long: false, value: 'NAME=VALUE', repeats: true, help: 'configure this run' },
    gitDir: { value: 'DIR', help: 'use this repository' },
    workTree: { value: 'DIR', help: 'use this work tree' },
    noPager: { short: 'P', help: 'use no pager, which is always so' },
    noOptionalLocks: { help: 'do not refresh the index on the side' },
  },
  notes: LISTING.trimEnd(),
  missing: ['-p', '--bare', '--exec-path', '--namespace', '--literal-pathspecs'],
  *run(proc, { directory, settings, gitDir, workTree, noOptionalLocks }, operands) {
    // Options travel in the environment, so that hooks and aliases get them too.
    const env = new Map(proc.env);
    for (const setting of settings) {
      const count = Number(env.get('GIT_CONFIG_COUNT') ?? 0);
      const [key, ...value] = setting.split('=');
      env
        .set(`GIT_CONFIG_KEY_${count}`, key)
        .set(`GIT_CONFIG_VALUE_${count}`, value.length > 0 ? value.join('=') : 'true');
      env.set('GIT_CONFIG_COUNT', `${count + 1}`);
    }
    if (gitDir) env.set('GIT_DIR', gitDir);
    if (workTree) env.set('GIT_WORK_TREE', workTree);
    if (noOptionalLocks) env.set('GIT_OPTIONAL_LOCKS', '0');
    proc.env = env;
    try {
      for (const path of directory) enter(proc, path);
      yield* loadRepository(proc);
      return yield* dispatch(proc, operands);
    } catch (error) {
      const reason = error instanceof SystemError ? fatal(`${error.path ?? 'git'}: ${error.message}`) : error;
      if (!(reason instanceof GitError)) throw reason;
      if (reason.message) proc.printError(`${reason.message}\n`);
      return reason.status;
    }
  },
});
