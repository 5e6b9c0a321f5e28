import type { Task } from '../../../kernel/index.ts';
import { failure, fatal } from '../errors.ts';
import { urlOf } from '../remote/peer.ts';
import { remotesOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { isRefName } from '../store/refs.ts';
import { defineSubcommand, defineSubcommandGroup } from '../subcommand.ts';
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
          verbose
            ? `${name}\t${urlOf(repo, name)} (fetch)\n${name}\t${repo.config.get(`remote.${name}.pushurl`) ?? urlOf(repo, name)} (push)`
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
    *run(repo, _, [name, url]) {
      checkKnown(repo, name, false);
      repo.config.local.set(`remote.${name}.url`, url);
      repo.config.local.set(`remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`);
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
    *run(repo, _, [name]) {
      checkKnown(repo, name);
      repo.print(`${urlOf(repo, name)}\n`);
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
