import { fatal } from '../errors.ts';
import type { GitEntry } from '../store/entries.ts';
import { GITLINK, pathsOf, TREE, typeOfMode } from '../store/entries.ts';
import { encodeTree } from '../store/trees.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { unquotePath } from '../wording.ts';

export const mktree = defineSubcommand({
  name: 'mktree',
  summary: 'Make a tree of lines as ls-tree prints them.',
  needs: 'repository',
  operands: [0, 0],
  options: { missing: { help: 'accept objects that are not here' }, nul: NUL },
  *run(repo, { missing, nul }) {
    const entries = new Map<string, GitEntry>();
    for (const line of (yield* repo.proc.stdin.readAllText()).split(nul ? '\0' : '\n').filter(Boolean)) {
      const [, digits, type, oid, spelled] = /^([0-7]+) (\w+) ([\da-f]{40})\t(.+)/s.exec(line) ?? [];
      if (!spelled) throw fatal(`input format error: ${line}`);
      const [name, mode] = [nul ? spelled : unquotePath(spelled), Number.parseInt(digits, 8)];
      if (name.includes('/')) throw fatal(`path ${name} contains slash`);
      if (type !== typeOfMode(mode))
        throw fatal(`entry '${name}' object type (${type}) doesn't match mode type (${typeOfMode(mode)})`);
      if (!missing && mode !== GITLINK && !repo.objects.has(oid))
        throw fatal(`entry '${name}' object ${oid} is unavailable`);
      entries.set(name, { mode, oid });
    }
    // A tree sorts as if its name ended in a slash.
    const sorted = new Map([...entries].map(([name, entry]) => [entry.mode === TREE ? `${name}/` : name, entry]));
    const keys = pathsOf(sorted);
    const body = encodeTree(
      keys.map((key) => key.replace(/\/$/, '')),
      keys.map((key) => sorted.get(key) as GitEntry),
    );
    repo.print(`${yield* repo.objects.write('tree', [body])}\n`);
  },
});
