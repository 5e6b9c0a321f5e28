// A browser hands over a folder without executable bits, links or, from the picker, empty folders. git's index knows some of them.
import type { ExecResult, Sandbox } from 'tabshell';

/**
 * Makes the link `$1`, whose target is the blob `$2`. Browsers leave a link out or bring a copy of its target, and git
 * on Windows writes the target's name. Anything else in its place is the person's own, and stays.
 */
const RESTORE_LINK = `target=$(git cat-file blob "$2") && mkdir -p "$(dirname "./$1")" && cd "$(dirname "./$1")" || exit
name=./\${1##*/}
[ ! -L "$name" ] || exit 0
if [ -e "$name" ]; then diff -rq -- "$name" "$target" || printf %s "$target" | cmp -s - "$name" || exit; fi
rm -rf "$name" && ln -s -- "$target" "$name"`;

export interface Restored {
  programs: number;
  links: number;
  /** Tracked folders that did not come at all. */
  readonly folders: string[];
  /** What could not be restored, each with its cause. */
  readonly faults: string[];
}

interface IndexEntry {
  readonly mode: string;
  readonly oid: string;
  readonly path: string;
}

/** A repository that is being imported. `name` is its path in messages. */
interface Repository {
  readonly sandbox: Sandbox;
  readonly root: string;
  readonly name: string;
  readonly restored: Restored;
}

const run = ({ sandbox, root }: Repository, program: string, ...args: string[]): Promise<ExecResult> =>
  sandbox.execFile(program, args, { cwd: root, timeoutMs: Infinity });

/** Leaves out what a sparse checkout does. */
async function readIndex(repo: Repository): Promise<IndexEntry[]> {
  const { sandbox, root, name, restored } = repo;
  // A file holds the listing, because the output of a call is capped.
  const { exitCode, stderr } = await run(repo, 'bash', '-c', 'git ls-files -stz > "$0"', `${root}.index-listing`);
  const listing = await sandbox.fs.readFile(`${root}.index-listing`, 'utf8');
  await sandbox.fs.rm(`${root}.index-listing`);
  if (exitCode !== 0) restored.faults.push(`the index of ${name} could not be read (${stderr.trim()})`);
  return Array.from(listing.matchAll(/(?<=^|\0)[HM] (\d+) (\w+) [02]\t([^\0]+)/g), ([, mode, oid, path]) => ({
    mode,
    oid,
    path,
  })).filter(({ path }) => !path.split('/').includes('..'));
}

/** Chromium's picker may leave out a whole folder that a link points to. A single missing file was deleted, and stays so. */
async function restoreFolders(repo: Repository, files: readonly IndexEntry[]): Promise<void> {
  const present = new Set(await repo.sandbox.fs.readdir(repo.root, { recursive: true }));
  const foldersOf = (path: string): string[] => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
  for (const folder of new Set(files.flatMap(({ path }) => foldersOf(path).find((one) => !present.has(one)) ?? []))) {
    const { exitCode, stderr } = await run(repo, 'git', 'restore', '--', `:(literal)${folder}`);
    if (exitCode === 0) repo.restored.folders.push(`${repo.name}/${folder}`);
    else repo.restored.faults.push(`${repo.name}/${folder} did not come, and could not be restored (${stderr.trim()})`);
  }
}

async function restoreLinks(repo: Repository, links: readonly IndexEntry[]): Promise<void> {
  const failed: IndexEntry[] = [];
  for (const link of links) {
    if ((await run(repo, 'bash', '-c', RESTORE_LINK, 'link', link.path, link.oid)).exitCode === 0)
      repo.restored.links++;
    else failed.push(link);
  }
  // A copy equals its original only once the links on the way to that are back.
  if (failed.length < links.length) return restoreLinks(repo, failed);
  for (const { path } of failed)
    repo.restored.faults.push(`${repo.name}/${path} is a link in git, but came with other content, which is kept`);
}

export async function restoreFromIndex(repo: Repository): Promise<void> {
  const { sandbox, root, name, restored } = repo;
  const { fs } = sandbox;
  // A submodule's .git is a file that names its repository.
  if ((await fs.stat(`${root}/.git`)).isDirectory())
    for (const folder of ['objects', 'refs/heads', 'refs/tags'])
      await fs.mkdir(`${root}/.git/${folder}`, { recursive: true });
  const entries = await readIndex(repo);
  const withMode = (prefix: string): IndexEntry[] => entries.filter(({ mode }) => mode.startsWith(prefix));
  await restoreFolders(repo, withMode('100'));
  const marked = await Promise.allSettled(withMode('100755').map(({ path }) => fs.chmod(`${root}/${path}`, 0o755)));
  restored.programs += marked.filter(({ status }) => status === 'fulfilled').length;
  for (const { path } of withMode('160000'))
    await fs
      .mkdir(`${root}/${path}`, { recursive: true })
      .catch(() => restored.faults.push(`${name}/${path} is a submodule in git, but a file here`));
  await restoreLinks(repo, withMode('120000'));
}
