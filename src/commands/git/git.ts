import { asSystemError, SystemError } from '../../fs/errors.ts';
import { upwardsFrom } from '../../fs/paths.ts';
import type { OptionValues } from '../../kernel/index.ts';
import { call, defineCommand, loadContents, OptionParser, type Process, type Task } from '../../kernel/index.ts';
import { searchPath } from '../../kernel/programs.ts';
import { fatal, GitError } from './errors.ts';
import { Repository } from './repository.ts';
import { loadSha1 } from './store/sha1.ts';
import * as subcommands from './subcommands/index.ts';
import { lines } from './wording.ts';

const SUBCOMMANDS = new Map(Object.values(subcommands).map((one) => [one.manual.name.slice('git '.length), one]));
const VERSION = 'version 2.39.5 (tabshell)';
const LISTING = `Commands:\n${lines(SUBCOMMANDS, ([name, { manual }]) => `  ${name.padEnd(18)}${manual.summary}`)}`;

/** The real git's subcommands that we lack. */
const ABSENT =
  `bugreport commit-graph credential daemon difftool fast-export fast-import filter-branch gui index-pack maintenance
merge-tree mergetool pack-objects range-diff replace request-pull rerere send-email show-branch sparse-checkout subtree svn
unpack-objects verify-commit verify-pack verify-tag`.split(/\s+/);

const OPTIONS = {
  directory: { short: 'C', long: false, value: 'DIR', repeats: true, help: 'start in DIR' },
  settings: { short: 'c', long: false, value: 'NAME=VALUE', repeats: true, help: 'configure this run' },
  configEnv: { value: 'NAME=VARIABLE', repeats: true, help: 'as -c, with the value of a variable' },
  gitDir: { value: 'DIR', help: 'use this repository' },
  workTree: { value: 'DIR', help: 'use this work tree' },
  bare: { help: 'take the working directory for a bare repository' },
  literalPathspecs: { help: 'take no wildcards in paths' },
  globPathspecs: { help: 'take paths as :(glob) does' },
  noglobPathspecs: { help: 'take wildcards only after :(glob)' },
  icasePathspecs: { help: 'match paths in any case' },
  noPager: { short: 'Pp', long: ['no-pager', 'paginate'], help: 'accepted: there is no pager' },
  noReplaceObjects: { help: 'use no replacements, which is always so' },
  noOptionalLocks: { help: 'do not refresh the index on the side' },
} as const;

/** Turns git's own options into environment variables, so that hooks and aliases get them too. */
function applyOptions(proc: Process, options: OptionValues<typeof OPTIONS>): void {
  const env = new Map(proc.env);
  const fromVariables = options.configEnv.map((text) => {
    const [, key, name] = /^(.*)=(.+)$/s.exec(text) ?? [];
    if (!env.has(name))
      throw fatal(
        key ? `missing environment variable '${name}' for configuration '${key}'` : `invalid config format: ${text}`,
      );
    return [key, env.get(name)];
  });
  const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  for (const [key = '', value] of [...options.settings.map((text) => text.split(/=(.*)/s)), ...fromVariables])
    env.set(
      'GIT_CONFIG_PARAMETERS',
      `${env.get('GIT_CONFIG_PARAMETERS') ?? ''} ${quote(key)}=${value === undefined ? '' : quote(value)}`.trimStart(),
    );
  for (const path of options.directory) enter(proc, path);
  if (options.bare && !env.has('GIT_DIR')) env.set('GIT_DIR', proc.fs.getcwd());
  if (options.gitDir) env.set('GIT_DIR', options.gitDir);
  if (options.workTree) env.set('GIT_WORK_TREE', options.workTree);
  if (options.noOptionalLocks) env.set('GIT_OPTIONAL_LOCKS', '0');
  for (const kind of ['literal', 'glob', 'noglob', 'icase'] as const)
    if (options[`${kind}Pathspecs`]) env.set(`GIT_${kind.toUpperCase()}_PATHSPECS`, '1');
  proc.env = env;
}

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
  const program = searchPath(proc.fs, `git-${name}`, proc.env.get('PATH'));
  if (program) return yield* proc.run([program, ...args]);
  const alias = repo.config.get(`alias.${name}`);
  if (alias === undefined && ABSENT.includes(name)) throw new GitError(`git: '${name}' is not supported here.`);
  if (alias === undefined) throw new GitError(`git: '${name}' is not a git command. See 'git --help'.`);
  if (alias.startsWith('!')) return yield* repo.runShell(alias.slice(1), args);
  if (expanded.includes(name)) throw fatal(`alias loop detected: expansion of '${expanded[0]}' does not terminate`);
  const { values, operands } = new OptionParser(OPTIONS, { stopAtOperand: true }).parse(splitWords(alias));
  applyOptions(proc, values);
  return yield* call(dispatch(proc, [...operands, ...args], [...expanded, name]));
}

/** Loads the files of a repository that lies in a lazy mount, because git reads them in places where it cannot wait. */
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
  options: OPTIONS,
  notes: LISTING.trimEnd(),
  missing: ['--exec-path', '--namespace'],
  *run(proc, options, operands) {
    try {
      applyOptions(proc, options);
      yield* loadSha1(proc);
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
