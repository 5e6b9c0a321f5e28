import { baseName, isWithin } from '../../../fs/paths.ts';
import { longNames } from '../../../kernel/command/options.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { OptionParser } from '../../../kernel/index.ts';
import { compare } from '../diff/deltas.ts';
import { fatal, GitError } from '../errors.ts';
import { DESCRIBE_OPTIONS, nearestName } from '../history/naming.ts';
import { requireObject } from '../history/revisions.ts';
import { PROGRESS } from '../options.ts';
import { FETCH_OPTIONS } from '../remote/fetching.ts';
import {
  cloneSubmodule,
  gitIn,
  isActive,
  matchingSubmodules,
  register,
  resolveUrl,
  runInSubmodule,
} from '../remote/submodules.ts';
import { defaultRemote } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { withoutRepository } from '../repository.ts';
import { GITLINK } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand, defineSubcommandGroup, integer, QUIET } from '../subcommand.ts';
import { nodeAt, stage, workingSnapshot } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { absorb, modulesFile, nestedAt } from '../work/nested.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { unstagedChanges } from '../work/status.ts';
import { summarizeSubmodules } from '../work/submodule-summary.ts';

const usage = '[--] [PATH]...';
const COMMON = { quiet: QUIET } as const;
const RECURSIVE = { recursive: { help: 'go on into their own submodules' } } as const;

const UPDATE_OPTIONS = {
  ...COMMON,
  ...RECURSIVE,
  init: { help: 'register them first' },
  remote: { help: "take the tip of the remote's branch" },
  noFetch: { short: 'N', help: 'fetch nothing' },
  force: { short: 'f', help: 'discard local changes' },
  checkout: { group: 'way', help: 'check the commit out' },
  merge: { group: 'way', help: 'merge the commit' },
  rebase: { group: 'way', help: 'rebase on the commit' },
  depth: { value: 'N', help: 'clone only the last N commits' },
  jobs: FETCH_OPTIONS.jobs,
  progress: PROGRESS,
} as const;

function* update(
  repo: Repository,
  submodule: ReturnType<typeof matchingSubmodules>[number],
  options: OptionValues<typeof UPDATE_OPTIONS>,
): Task {
  const { shown } = submodule;
  const way =
    (['checkout', 'merge', 'rebase'] as const).find((name) => options[name]) ??
    submodule.setting('update') ??
    'checkout';
  if (way === 'none') return repo.tell(`Skipping submodule '${shown}'`);
  if (!/^(checkout|merge|rebase)$/.test(way))
    throw fatal(`update mode '${way}' of submodule '${shown}' is not supported`);
  const present = nestedAt(repo, submodule.path);
  const flags = [...(options.quiet ? ['-q'] : []), ...(options.depth ? [`--depth=${options.depth}`] : [])];
  const nested = present ?? (yield* cloneSubmodule(repo, submodule, submodule.setting('url') ?? '', flags));
  let { oid } = submodule;
  if (!options.noFetch && (options.remote || !nested.objects.has(oid))) yield* gitIn(nested, 'fetch', ...flags);
  if (options.remote)
    oid = yield* requireObject(
      nested,
      `refs/remotes/${defaultRemote(nested)}/${submodule.setting('branch')?.replace(/^\.$/, repo.branch ?? '') ?? 'HEAD'}`,
    );
  if (!options.noFetch && !nested.objects.has(oid)) yield* gitIn(nested, 'fetch', ...flags, defaultRemote(nested), oid);
  if (present && present.head === oid && !options.force) return;
  const action = present ? way : 'checkout';
  yield* gitIn(
    nested,
    action,
    ...(action === 'checkout' ? ['-q', ...(options.force || !present ? ['-f'] : [])] : []),
    oid,
  );
  if (!options.quiet)
    repo.print(
      `Submodule path '${shown}': ${{ merge: 'merged in', rebase: 'rebased into' }[action] ?? 'checked out'} '${oid}'\n`,
    );
}

const ACTIONS = [
  defineSubcommand({
    name: 'submodule status',
    summary: 'List the submodules, with their commits.',
    usage,
    options: { ...COMMON, ...RECURSIVE, cached: { help: 'show the commits in the index' } },
    *run(repo, { quiet, recursive, cached }, paths) {
      for (const submodule of matchingSubmodules(repo, paths)) {
        const nested = isActive(repo, submodule) ? nestedAt(repo, submodule.path) : undefined;
        const oid = (!cached && nested?.head) || submodule.oid;
        let sign = nested?.head === submodule.oid ? ' ' : '+';
        if (!nested) sign = '-';
        if (submodule.oid === NO_OID) sign = 'U';
        let name: string | undefined;
        for (const flags of nested?.objects.has(oid) ? [[], ['--tags'], ['--all']] : [])
          name ??= yield* nearestName(
            nested as Repository,
            oid,
            new OptionParser(DESCRIBE_OPTIONS).parse(flags).values,
          );
        if (!quiet)
          repo.print(
            `${sign}${oid} ${submodule.shown}${nested ? ` (${name ?? nested.objects.abbreviate(oid)})` : ''}\n`,
          );
        if (nested && recursive)
          yield* runInSubmodule(repo, submodule, submodule.shown, [
            'status',
            '--recursive',
            ...(cached ? ['--cached'] : []),
          ]);
      }
    },
  }),
  defineSubcommand({
    name: 'submodule summary',
    summary: 'List the commits that submodules have gained and lost since HEAD.',
    usage,
    options: {
      cached: { group: 'sides', help: 'compare HEAD with the index' },
      files: { group: 'sides', help: 'compare the index with the work tree' },
      summaryLimit: { short: 'n', value: 'N', parse: integer, default: -1, help: 'list N commits of each' },
    },
    *run(repo, { cached, files, summaryLimit }, paths) {
      const before = files ? repo.index.entries : yield* snapshotOf(repo.objects, repo.head);
      const after = cached ? repo.index.entries : yield* workingSnapshot(repo);
      repo.print(
        yield* summarizeSubmodules(repo, compare(before, after, new Pathspec(repo, paths).matches), summaryLimit),
      );
    },
  }),
  defineSubcommand({
    name: 'submodule add',
    summary: 'Clone a repository as a submodule.',
    usage: 'URL [PATH]',
    operands: [1, 2],
    options: {
      ...COMMON,
      branch: { short: 'b', value: 'NAME', help: 'follow this branch' },
      name: { value: 'NAME', help: 'name it otherwise than by its path' },
      force: { short: 'f', help: 'accept an ignored path, and a repository that it has had before' },
      depth: UPDATE_OPTIONS.depth,
    },
    *run(repo, options, [url, typed = baseName(url.replace(/\/?(\.git)?\/*$/, ''))]) {
      const { branch, force, quiet } = options;
      const path = pathFromTop(repo, typed);
      const { name = path } = options;
      if (!/^\.{0,2}\/|:/.test(url)) throw fatal(`repo URL: '${url}' must be absolute or begin with ./|../`);
      if (/(^|\/)\.\.(\/|$)/.test(name)) throw fatal(`'${name}' is not a valid submodule name`);
      if (
        repo.index.paths().some((one) => isWithin(path, one)) &&
        !(force && repo.index.entries.get(path)?.mode === GITLINK)
      )
        throw fatal(`'${path}' already exists in the index`);
      if (!force && new Ignores(repo).explain(path, true)?.negated === false)
        throw new GitError(`The following paths are ignored by one of your .gitignore files:\n${path}`, 128);
      if (nestedAt(repo, path)) repo.print(`Adding existing repo at '${path}' to the index\n`);
      else {
        if (nodeAt(repo, path)) throw fatal(`'${path}' already exists and is not a valid git repo`);
        if (!force && repo.own.has(`modules/${name}`))
          throw fatal(
            `A git directory for '${name}' is found locally. Use --force to use it again, or choose another --name.`,
          );
        const nested = yield* cloneSubmodule(repo, { name, path }, resolveUrl(repo, url), [
          ...(quiet ? ['-q'] : []),
          ...(options.depth ? [`--depth=${options.depth}`] : []),
        ]);
        yield* gitIn(nested, 'checkout', '-f', '-q', ...(branch ? ['-B', branch, `origin/${branch}`] : []));
      }
      if (!nestedAt(repo, path)?.head) throw fatal(`'${path}' does not have a commit checked out`);
      for (const [key, value] of Object.entries({ path, url, branch }))
        if (value) modulesFile(repo).set(`submodule.${name}.${key}`, value);
      repo.config.local.set(`submodule.${name}.url`, resolveUrl(repo, url));
      repo.config.local.set(`submodule.${name}.active`, 'true');
      for (const one of [path, '.gitmodules']) yield* stage(repo, one);
      repo.index.save();
    },
  }),
  defineSubcommand({
    name: 'submodule init',
    summary: 'Register submodules in the configuration.',
    usage,
    options: COMMON,
    *run(repo, { quiet }, paths) {
      for (const submodule of matchingSubmodules(repo, paths)) register(repo, submodule, submodule.shown, quiet);
    },
  }),
  defineSubcommand({
    name: 'submodule update',
    summary: 'Clone submodules, and check out the commits that the index names.',
    usage,
    options: UPDATE_OPTIONS,
    *run(repo, options, paths, { given }) {
      const all = matchingSubmodules(repo, paths);
      for (const submodule of options.init ? all : []) register(repo, submodule, submodule.shown, options.quiet);
      for (const submodule of all.filter((one) => isActive(repo, one) && one.oid !== NO_OID)) {
        yield* update(repo, submodule, options);
        const flags = given.map(
          ({ key, value }) =>
            `--${longNames(key, UPDATE_OPTIONS[key] ?? { help: '' })[0]}${value === true ? '' : `=${value}`}`,
        );
        if (
          options.recursive &&
          nestedAt(repo, submodule.path) &&
          (yield* runInSubmodule(repo, submodule, submodule.shown, ['update', ...flags])) !== 0
        )
          throw fatal(`Failed to recurse into submodule path '${submodule.shown}'`);
      }
    },
  }),
  defineSubcommand({
    name: 'submodule deinit',
    summary: "Empty submodules' folders, and forget their settings.",
    usage,
    options: { ...COMMON, all: { help: 'take every submodule' }, force: UPDATE_OPTIONS.force },
    *run(repo, { all, force, quiet }, paths) {
      if (all === paths.length > 0) throw fatal("Use either paths or '--all'");
      for (const submodule of matchingSubmodules(repo, paths)) {
        const { name, path, shown } = submodule;
        const nested = nestedAt(repo, path);
        if (nested) {
          if (!force && (yield* unstagedChanges(repo, (one) => one === path, 'none')).length > 0)
            throw fatal(`Submodule work tree '${shown}' contains local modifications; use '-f' to discard them`);
          absorb(repo, submodule, nested);
          nestedAt(repo, path)?.config.local.set('core.worktree', undefined);
          repo.fs.removeAll(nested.root);
        }
        repo.fs.mkdirAll(repo.absolute(path));
        if (nested && !quiet) repo.print(`Cleared directory '${shown}'\n`);
        if (repo.config.local.moveSection(`submodule.${name}`) && !quiet)
          repo.print(`Submodule '${name}' (${submodule.setting('url')}) unregistered for path '${shown}'\n`);
      }
    },
  }),
  defineSubcommand({
    name: 'submodule foreach',
    summary: 'Run a command in each submodule.',
    usage: 'COMMAND [ARG]...',
    stopAtOperand: true,
    operands: [1],
    options: { ...COMMON, ...RECURSIVE },
    *run(repo, { quiet, recursive }, words) {
      for (const submodule of matchingSubmodules(repo, [])) {
        const { name, path, oid, shown } = submodule;
        const nested = nestedAt(repo, path);
        if (!nested) continue;
        if (!quiet) repo.print(`Entering '${shown}'\n`);
        const env = new Map([
          ...withoutRepository(repo.proc.env),
          ...Object.entries({ name, path, sm_path: path, displaypath: shown, sha1: oid, toplevel: repo.root }),
        ]);
        const status =
          (yield* nested.runShell(words[0], words.slice(1), { env })) ||
          (recursive
            ? yield* runInSubmodule(repo, submodule, shown, [
                'foreach',
                '--recursive',
                ...(quiet ? ['-q'] : []),
                ...words,
              ])
            : 0);
        if (status !== 0) throw fatal(`run_command returned non-zero status for ${shown}\n.`);
      }
    },
  }),
  defineSubcommand({
    name: 'submodule sync',
    summary: 'Take addresses anew from .gitmodules.',
    usage,
    options: { ...COMMON, ...RECURSIVE },
    *run(repo, { quiet, recursive }, paths) {
      for (const submodule of matchingSubmodules(repo, paths).filter((one) => isActive(repo, one))) {
        const key = `submodule.${submodule.name}.url`;
        const url = resolveUrl(
          repo,
          modulesFile(repo)
            .settings('')
            .findLast((one) => one.key === key)?.value ?? '',
        );
        const nested = nestedAt(repo, submodule.path);
        if (!quiet) repo.print(`Synchronizing submodule url for '${submodule.shown}'\n`);
        repo.config.local.set(key, url);
        nested?.config.local.set(`remote.${defaultRemote(nested)}.url`, url);
        if (nested && recursive) yield* runInSubmodule(repo, submodule, submodule.shown, ['sync', '--recursive']);
      }
    },
  }),
  defineSubcommand({
    name: 'submodule set-url',
    summary: "Change a submodule's address.",
    usage: 'PATH URL',
    operands: [2, 2],
    options: COMMON,
    *run(repo, { quiet }, [path, url]) {
      for (const { name } of matchingSubmodules(repo, [path])) modulesFile(repo).set(`submodule.${name}.url`, url);
      return yield* repo.runGit(['submodule', 'sync', ...(quiet ? ['-q'] : []), pathFromTop(repo, path)]);
    },
  }),
  defineSubcommand({
    name: 'submodule set-branch',
    summary: 'Choose the branch that update --remote follows.',
    usage: 'PATH',
    operands: [1, 1],
    options: {
      ...COMMON,
      branch: { short: 'b', value: 'NAME', help: 'follow this branch' },
      default: { short: 'd', help: "follow the remote's HEAD" },
    },
    *run(repo, options, paths) {
      if (!!options.branch === options.default) throw fatal('either --branch or --default is required');
      for (const { name } of matchingSubmodules(repo, paths))
        modulesFile(repo).set(`submodule.${name}.branch`, options.branch);
    },
  }),
  defineSubcommand({
    name: 'submodule absorbgitdirs',
    summary: "Move submodules' repositories into this one's .git.",
    usage,
    options: COMMON,
    *run(repo, _, paths) {
      for (const submodule of matchingSubmodules(repo, paths)) {
        const nested = nestedAt(repo, submodule.path);
        if (nested) absorb(repo, submodule, nested);
      }
    },
  }),
];

export const submodule = defineSubcommandGroup('submodule', 'Keep other repositories inside this one.', ACTIONS, {
  leadingOption: /^(-q|--quiet|--cached)$/,
});
