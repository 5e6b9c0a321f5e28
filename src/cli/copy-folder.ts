import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sandbox } from '../sandbox/index.ts';

/** Loads a folder into the sandbox, with modes, times and symbolic links. A link is copied, never followed. */
export async function copyFolder(source: string, sandbox: Sandbox, target = sandbox.cwd): Promise<void> {
  const { fs } = sandbox;
  for (const name of await readdir(source)) {
    const from = join(source, name);
    const to = `${target}/${name}`;
    const stats = await lstat(from);
    if (stats.isSymbolicLink()) await fs.symlink(await readlink(from), to);
    else if (stats.isDirectory() || stats.isFile()) {
      if (stats.isFile()) await fs.writeFile(to, await readFile(from));
      else await fs.mkdir(to).then(() => copyFolder(from, sandbox, to));
      await Promise.all([fs.chmod(to, stats.mode), fs.utimes(to, stats.atime, stats.mtime)]);
    } else process.stderr.write(`tabshell: ${from} is no file, folder or link, and was left out\n`);
  }
}
