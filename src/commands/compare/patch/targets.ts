// Which file a patch is for.
import type { Process } from '../../../kernel/index.ts';
import type { FilePatch } from '../../../text/patch/index.ts';

export interface PatchTarget {
  /** The file to read. It differs from `path` for a rename or a copy. */
  readonly source: string;
  readonly path: string;
}

/** Drops `count` leading directories, or without a count all of them. */
export function stripName(name: string | undefined, count: number | undefined): string | undefined {
  const parts = name?.split(/\/+/);
  return parts?.slice(count ?? -1).join('/') || undefined;
}

/** Whether the patch can apply to a file that does not exist. */
export const startsEmpty = ({ before, hunks: [first] }: FilePatch): boolean =>
  before.absent === true || (first?.oldStart === 0 && first.lines.every(({ mark }) => mark === '+'));

export function findTarget(proc: Process, patch: FilePatch, strip: number | undefined): PatchTarget | undefined {
  const refused = new Set<string>();
  const [before, after, index] = [patch.before.name, patch.after.name, patch.indexName].map((written) => {
    const name = stripName(written, strip);
    if (name === undefined || !/^\/|(^|\/)\.\.(\/|$)/.test(name)) return name;
    refused.add(name);
    return undefined;
  });
  for (const name of refused) proc.stdout.print(`Ignoring potentially dangerous file name ${name}\n`);
  if (patch.move) return before && after && proc.fs.find(before) ? { source: before, path: after } : undefined;
  const names = (before || after ? [before, after] : [index]).filter((name) => name !== undefined);
  const existing = names.filter((name) => proc.fs.find(name, false));
  const candidates = existing.length === 0 && (startsEmpty(patch) || patch.after.absent) ? names : existing;
  const [path] = candidates.sort((a, b) => a.split('/').length - b.split('/').length || a.length - b.length);
  return path === undefined ? undefined : { source: path, path };
}
