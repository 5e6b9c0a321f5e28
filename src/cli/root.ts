// The folder that --root mounts, and what becomes of the changes to it.
import type { Sandbox } from '../sandbox/index.ts';

export interface MountedRoot {
  /** Tells a model what its edits do. */
  readonly notice: string;
  /** With --write, writes the changes to the disk. Gives a line for each thing that went wrong. */
  save(): Promise<string[]>;
}

async function writeBack(sandbox: Sandbox): Promise<string[]> {
  const describe = ({ conflicts = [] }: { conflicts?: readonly string[] }): string[] =>
    conflicts.map(
      (path) =>
        `${path} was changed on the disk meanwhile, and stays as it is there. An edit of it is in ${path}.sandbox`,
    );
  try {
    return describe(await sandbox.writeBack(sandbox.cwd, { onConflict: 'setAside' }));
  } catch (error) {
    return [(error as Error).message, ...describe(error as object)];
  }
}

export async function mountRoot(sandbox: Sandbox, folder: string, writes: boolean): Promise<MountedRoot> {
  await sandbox.mount(sandbox.cwd, { source: folder });
  const effect = writes
    ? 'Changes there are written to it after each call.'
    : 'Changes there do NOT reach it, and are lost when this server ends. To pass them on, show the user a diff.';
  return {
    notice: `${sandbox.cwd} shows a folder on the user's disk. ${effect}`,
    async save() {
      if (!writes) return [];
      const problems = await writeBack(sandbox);
      // What was set aside is a new file, which must reach the disk too.
      return problems.length > 0 ? [...new Set([...problems, ...(await writeBack(sandbox))])] : [];
    },
  };
}
