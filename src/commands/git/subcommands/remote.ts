import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { failure, fatal } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { checkExclusive } from '../options.ts';
import { connect } from '../remote/connect.ts';
import { FETCH_OPTIONS, staleMirrors } from '../remote/fetching.ts';
import { mirrorOf, refspecsOf, remotesOf } from '../remote/tracking.ts';
import { pushUrlOf, urlOf, urlsOf } from '../remote/urls.ts';
import type { Repository } from '../repository.ts';
import { isRefName, shortName } from '../store/refs.ts';
import { DRY_RUN, defineSubcommand, defineSubcommandGroup } from '../subcommand.ts';
import { lines } from '../wording.ts';

function checkKnown(repo: Repository, name: string, expected = true): void {
  if (remotesOf(repo).includes(name) !== expected)
    throw expected ? failure(`No such remote: '${name}'`, 2) : failure(`remote ${name} already exists.`, 3);
  if (!isRefName(`refs/remotes/${name}/x`)) throw fatal(`'${name}' is not a valid remote name`);
}

/** Renames a remote, or without a new name removes it. */
function* move(repo: Repository, _: unknown, [name, renamed]: string[]): Task {
  const { config, refs } = repo;
  const rename = (text: string): string => text.replace(`refs/remotes/${name}/`, () => `refs/remotes/${renamed}/`);
  checkKnown(repo, name);
  if (renamed) checkKnown(repo, renamed, false);
  for (const [ref, target] of [...refs.list(`refs/remotes/${name}/`)].map(([one, oid]) => [
    one,
    refs.targetOf(one) ?? oid,
  ])) {
    const log = refs.log(ref);
    refs.delete(ref);
    if (renamed) refs.point(rename(ref), rename(target));
    if (renamed && log.length > 0) refs.setLog(rename(ref), log);
  }
  for (const { key, value = '' } of config.local.settings('local')) {
    if (renamed && key === `remote.${name}.fetch`) config.local.set(key, rename(value), (old) => old === value);
    if (!/^branch\..*\.(push)?remote$|^remote\.pushdefault$/.test(key) || value !== name) continue;
    config.local.set(key, renamed);
    if (!renamed && key.endsWith('.remote')) config.local.set(key.replace(/remote$/, 'merge'), undefined);
  }
  config.local.moveSection(`remote.${name}`, renamed && `remote.${renamed}`);
}

function* describeRemote(repo: Repository, name: string): Task<string> {
  const { refs, config, objects } = repo;
  const peer = yield* connect(repo, urlOf(repo, name));
  const section = (title: string, titles: string, rows: string[][]): string => {
    const width = Math.max(...rows.map(([first]) => first.length));
    const body = lines(rows, ([first, rest]) => `    ${first.padEnd(width)} ${rest}`);
    return body && `  ${rows.length > 1 ? titles : title}:\n${body}`;
  };
  const branches = [...peer.refs.keys()].flatMap((ref) => {
    const mirror = mirrorOf(repo, name, ref);
    const state = mirror && refs.resolve(mirror) ? 'tracked' : `new (next fetch will store in remotes/${name})`;
    return mirror ? [[shortName(ref), state]] : [];
  });
  const stale = staleMirrors(repo, refspecsOf(repo, name), peer).map((ref) => [
    ref,
    "stale (use 'git remote prune' to remove)",
  ]);
  const [pulls, pushes]: string[][][] = [[], []];
  for (const [ref, oid] of refs.list('refs/heads/')) {
    const [branch, theirs] = [shortName(ref), peer.refs.get(ref)];
    const merge = config.get(`branch.${branch}.remote`) === name && config.get(`branch.${branch}.merge`);
    if (merge)
      pulls.push([
        branch,
        `${config.get(`branch.${branch}.rebase`) === 'true' ? 'rebases onto' : 'merges with'} remote ${shortName(merge)}`,
      ]);
    if (!theirs) continue;
    const advances = objects.has(theirs) && (yield* isAncestor(objects, theirs, oid));
    const difference = advances ? 'fast-forwardable' : 'local out of date';
    pushes.push([branch, theirs === oid ? 'up to date' : difference]);
  }
  const width = Math.max(...pushes.map(([branch]) => branch.length));
  return [
    `* remote ${name}\n  Fetch URL: ${urlOf(repo, name)}\n  Push  URL: ${pushUrlOf(repo, name)}\n`,
    `  HEAD branch: ${peer.head && peer.refs.has(peer.head) ? shortName(peer.head) : '(unknown)'}\n`,
    section('Remote branch', 'Remote branches', [...branches, ...stale]),
    section("Local branch configured for 'git pull'", "Local branches configured for 'git pull'", pulls),
    section(
      "Local ref configured for 'git push'",
      "Local refs configured for 'git push'",
      pushes.map(([branch, state]) => [branch, `pushes to ${branch.padEnd(width)} (${state})`]),
    ),
  ].join('');
}

function addBranches({ config }: Repository, name: string, branches: readonly string[], isMirror: boolean): void {
  for (const branch of branches)
    config.local.add(
      `remote.${name}.fetch`,
      isMirror ? `+refs/${branch}:refs/${branch}` : `+refs/heads/${branch}:refs/remotes/${name}/${branch}`,
    );
}

const needs = 'repository';

export const remote = defineSubcommandGroup(
  'remote',
  'List and name other repositories.',
  [
    defineSubcommand({
      name: 'remote list',
      summary: 'List the remotes.',
      needs,
      operands: [0, 0],
      options: { verbose: { short: 'v', help: 'show their addresses' } },
      *run(repo, { verbose }) {
        repo.print(
          lines(remotesOf(repo), (name) =>
            verbose
              ? [
                  `${name}\t${urlOf(repo, name)} (fetch)`,
                  ...urlsOf(repo, name, true).map((url) => `${name}\t${url} (push)`),
                ].join('\n')
              : name,
          ),
        );
      },
    }),
    defineSubcommand({
      name: 'remote add',
      summary: 'Add a remote.',
      usage: 'NAME URL',
      needs,
      operands: [2, 2],
      options: {
        fetch: { short: 'f', help: 'fetch from it at once' },
        track: { short: 't', value: 'BRANCH', repeats: true, help: 'fetch only these branches' },
        master: { short: 'm', value: 'BRANCH', help: 'name its main branch' },
        tags: { help: 'fetch all its tags, or with --no-tags none' },
        mirror: {
          value: 'WAY',
          implied: 'both',
          choices: ['fetch', 'push', 'both'],
          help: 'keep every reference in step',
        },
      },
      *run(repo, { fetch, track, master, tags, mirror }, [name, url], { isOff }) {
        checkKnown(repo, name, false);
        repo.config.local.set(`remote.${name}.url`, url);
        if (mirror !== 'push') addBranches(repo, name, track.length > 0 ? track : ['*'], !!mirror);
        if (mirror && mirror !== 'fetch') repo.config.local.set(`remote.${name}.mirror`, 'true');
        if (tags || isOff('tags')) repo.config.local.set(`remote.${name}.tagOpt`, tags ? '--tags' : '--no-tags');
        if (master) repo.refs.point(`refs/remotes/${name}/HEAD`, `refs/remotes/${name}/${master}`);
        if (!fetch) return;
        repo.print(`Updating ${name}\n`);
        return yield* repo.runGit(['fetch', name]);
      },
    }),
    defineSubcommand({
      name: 'remote update',
      summary: 'Fetch from some remotes, or from all.',
      usage: '[NAME]...',
      needs,
      options: { prune: FETCH_OPTIONS.prune, verbose: FETCH_OPTIONS.verbose },
      run: (repo, { prune }, names) =>
        repo.runGit([
          'fetch',
          ...(prune ? ['--prune'] : []),
          ...(names.length > 0 ? ['--multiple', ...names] : ['--all']),
        ]),
    }),
    defineSubcommand({
      name: 'remote set-branches',
      summary: 'Choose the branches that are fetched.',
      usage: 'NAME BRANCH...',
      needs,
      operands: [1],
      options: { add: { help: 'keep those that are fetched now' } },
      *run(repo, { add }, [name, ...branches]) {
        checkKnown(repo, name);
        if (!add) repo.config.local.set(`remote.${name}.fetch`, undefined);
        addBranches(repo, name, branches, repo.config.flag(`remote.${name}.mirror`));
      },
    }),
    defineSubcommand({
      name: 'remote prune',
      summary: 'Drop the remote branches that are gone.',
      usage: 'NAME',
      needs,
      operands: [1, 1],
      options: { dryRun: DRY_RUN },
      *run(repo, { dryRun }, [name]) {
        const gone = staleMirrors(repo, refspecsOf(repo, name), yield* connect(repo, urlOf(repo, name)));
        if (gone.length > 0) repo.print(`Pruning ${name}\nURL: ${urlOf(repo, name)}\n`);
        for (const ref of gone) {
          if (!dryRun) repo.refs.delete(ref);
          repo.print(` * [${dryRun ? 'would prune' : 'pruned'}] ${shortName(ref)}\n`);
        }
      },
    }),
    defineSubcommand({
      name: 'remote set-head',
      summary: "Name a remote's main branch.",
      usage: 'NAME [BRANCH]',
      needs,
      operands: [1, 2],
      options: { auto: { short: 'a', help: 'ask the remote' }, delete: { short: 'd', help: 'name none' } },
      *run(repo, { auto, delete: deletes }, [name, given]) {
        if (deletes) return repo.refs.delete(`refs/remotes/${name}/HEAD`);
        const branch = auto ? shortName((yield* connect(repo, urlOf(repo, name))).head ?? 'HEAD') : given;
        const ref = `refs/remotes/${name}/${branch}`;
        if (!branch) throw new UsageError('needs a branch or --auto');
        if (!repo.refs.resolve(ref)) throw failure(`Not a valid ref: ${ref}`);
        repo.refs.point(`refs/remotes/${name}/HEAD`, ref, 'remote set-head');
        if (auto) repo.print(`${name}/HEAD set to ${branch}\n`);
      },
    }),
    defineSubcommand({
      name: 'remote show',
      summary: 'Describe a remote and its branches.',
      usage: '[NAME]',
      needs,
      operands: [0, 1],
      *run(repo, _, [name]) {
        repo.print(name ? yield* describeRemote(repo, name) : lines(remotesOf(repo)));
      },
    }),
    ...['remove', 'rm'].map((action) =>
      defineSubcommand({
        name: `remote ${action}`,
        summary: 'Remove a remote.',
        usage: 'NAME',
        needs,
        operands: [1, 1],
        run: move,
      }),
    ),
    defineSubcommand({
      name: 'remote rename',
      summary: 'Rename a remote.',
      usage: 'OLD NEW',
      needs,
      operands: [2, 2],
      run: move,
    }),
    defineSubcommand({
      name: 'remote get-url',
      summary: "Print a remote's address.",
      usage: 'NAME',
      needs,
      operands: [1, 1],
      options: { push: { help: 'print the one for pushing' }, all: { help: 'print all of them' } },
      *run(repo, { push, all }, [name]) {
        checkKnown(repo, name);
        repo.print(lines(urlsOf(repo, name, push).slice(0, all ? undefined : 1)));
      },
    }),
    defineSubcommand({
      name: 'remote set-url',
      summary: "Change a remote's address.",
      usage: 'NAME URL [OLD]',
      needs,
      operands: [2, 3],
      options: {
        push: { help: 'change the one for pushing' },
        add: { help: 'add one' },
        delete: { help: 'remove those that match URL' },
      },
      *run(repo, { push, add, delete: deletes }, [name, url, old = deletes ? url : undefined]) {
        checkKnown(repo, name);
        checkExclusive({ '--add': add, '--delete': deletes });
        const key = `remote.${name}.${push ? 'pushurl' : 'url'}`;
        const pattern = yield* loadPattern(repo.proc, old ?? '', { dialect: 'extended' });
        const matching = repo.config.all(key).filter((one) => !add && pattern.test(one));
        if (old && !deletes && matching.length === 0) throw fatal(`No such URL found: ${old}`);
        if (deletes && !push && matching.length === repo.config.all(key).length)
          throw fatal('Will not delete all non-push URLs');
        if (!deletes && matching.length > 1) throw fatal(`could not set '${key}' to '${url}': it has several values`);
        repo.config.local.set(key, deletes ? undefined : url, (one) => matching.includes(one));
      },
    }),
  ],
  { leadingOption: /^(-v|--verbose)$/ },
);
