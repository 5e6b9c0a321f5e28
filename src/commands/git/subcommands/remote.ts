import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { failure, fatal } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { FETCH_OPTIONS, staleMirrors } from '../remote/fetching.ts';
import { connect, pushUrlOf, urlOf } from '../remote/peer.ts';
import { mirrorOf, remotesOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { isRefName, shortName } from '../store/refs.ts';
import { DRY_RUN, defineSubcommand, defineSubcommandGroup } from '../subcommand.ts';
import { lines } from '../wording.ts';

function checkKnown(repo: Repository, name: string, expected = true): void {
  if (remotesOf(repo).includes(name) !== expected)
    throw expected ? failure(`No such remote: '${name}'`, 2) : failure(`remote ${name} already exists.`, 3);
  if (!isRefName(name)) throw fatal(`'${name}' is not a valid remote name`);
}

/** Without a new name, removes the remote. */
function* move(repo: Repository, _: unknown, [name, renamed]: string[]): Task {
  const { config, refs } = repo;
  const rename = (text: string): string => text.replace(`refs/remotes/${name}/`, () => `refs/remotes/${renamed}/`);
  checkKnown(repo, name);
  if (renamed) checkKnown(repo, renamed, false);
  for (const [ref, target] of [...refs.list(`refs/remotes/${name}/`)].map(([one, oid]) => [
    one,
    refs.targetOf(one) ?? oid,
  ])) {
    if (renamed) refs.point(rename(ref), rename(target));
    refs.delete(ref);
  }
  for (const { key, value = '' } of config.local.settings('local')) {
    if (renamed && key === `remote.${name}.fetch`) config.local.set(key, rename(value), (old) => old === value);
    if (!/^branch\..*\.remote$/.test(key) || value !== name) continue;
    config.local.set(key, renamed);
    if (!renamed) config.local.set(key.replace(/remote$/, 'merge'), undefined);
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
  const stale = staleMirrors(repo, name, peer).map((ref) => [ref, "stale (use 'git remote prune' to remove)"]);
  const [pulls, pushes]: string[][][] = [[], []];
  for (const [ref, oid] of refs.list('refs/heads/')) {
    const [branch, theirs] = [shortName(ref), peer.refs.get(ref)];
    const merge = config.get(`branch.${branch}.remote`) === name && config.get(`branch.${branch}.merge`);
    if (merge) pulls.push([branch, `merges with remote ${shortName(merge)}`]);
    if (!theirs) continue;
    const advances = objects.has(theirs) && (yield* isAncestor(objects, theirs, oid));
    pushes.push([branch, theirs === oid ? 'up to date' : advances ? 'fast-forwardable' : 'local out of date']);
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

const needs = 'repository';

export const remote = defineSubcommandGroup('remote', 'List and name other repositories.', [
  defineSubcommand({
    name: 'remote list',
    summary: 'List the remotes.',
    needs,
    operands: [0, 0],
    options: { verbose: { short: 'v', help: 'show their addresses' } },
    *run(repo, { verbose }) {
      repo.print(
        lines(remotesOf(repo), (name) =>
          verbose ? `${name}\t${urlOf(repo, name)} (fetch)\n${name}\t${pushUrlOf(repo, name)} (push)` : name,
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
    options: { fetch: { short: 'f', help: 'fetch from it at once' } },
    *run(repo, { fetch }, [name, url]) {
      checkKnown(repo, name, false);
      repo.config.local.set(`remote.${name}.url`, url);
      repo.config.local.set(`remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`);
      if (!fetch) return;
      repo.print(`Updating ${name}\n`);
      return yield* repo.runGit(['fetch', name]);
    },
  }),
  defineSubcommand({
    name: 'remote update',
    summary: 'Fetch from every remote.',
    needs,
    operands: [0, 0],
    options: { prune: FETCH_OPTIONS.prune },
    run: (repo, { prune }) => repo.runGit(['fetch', '--all', ...(prune ? ['--prune'] : [])]),
  }),
  defineSubcommand({
    name: 'remote prune',
    summary: 'Drop the remote branches that are gone.',
    usage: 'NAME',
    needs,
    operands: [1, 1],
    options: { dryRun: DRY_RUN },
    *run(repo, { dryRun }, [name]) {
      const gone = staleMirrors(repo, name, yield* connect(repo, urlOf(repo, name)));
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
    options: { auto: { short: 'a', help: 'ask the remote' } },
    *run(repo, { auto }, [name, given]) {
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
    options: { push: { help: 'print the one for pushing' } },
    *run(repo, { push }, [name]) {
      checkKnown(repo, name);
      repo.print(`${(push ? pushUrlOf : urlOf)(repo, name)}\n`);
    },
  }),
  defineSubcommand({
    name: 'remote set-url',
    summary: "Change a remote's address.",
    usage: 'NAME URL',
    needs,
    operands: [2, 2],
    *run(repo, _, [name, url]) {
      checkKnown(repo, name);
      repo.config.local.set(`remote.${name}.url`, url);
    },
  }),
]);
