import { formatMode, ownerName } from '../../../fs/modes.ts';
import type { Process } from '../../../kernel/index.ts';
import { strftime } from '../../../text/dates/index.ts';
import { type Palette, typeMark } from '../../shared/colors.ts';
import { isRecent } from '../../shared/metadata.ts';
import type { TreeFlags } from './options.ts';
import type { TreeNode } from './scan.ts';

export function formatSize(size: number, { human, si }: TreeFlags): string {
  if (!human && !si) return String(size).padStart(11);
  const base = si ? 1000 : 1024;
  let power = 0;
  while (size >= base ** (power + 1)) power++;
  const scaled = size / base ** power;
  return (power === 0 ? String(size) : scaled.toFixed(scaled >= 10 ? 0 : 1) + (si ? ' kMGT' : ' KMGT')[power]).padStart(
    4,
  );
}

/** The facts that the options ask for: each with its key and value in JSON, and its text. */
function factsOf(proc: Process, flags: TreeFlags, { inode, size }: TreeNode): [string, string | number, string][] {
  const facts: ReturnType<typeof factsOf> = [];
  if (flags.inodes) facts.push(['inode', inode.ino, String(inode.ino).padStart(7)]);
  if (flags.mode)
    facts.push(['mode', inode.mode.toString(8).padStart(4, '0'), ''], ['prot', formatMode(inode), formatMode(inode)]);
  if (flags.owner) facts.push(['user', ownerName(inode.uid), ownerName(inode.uid).padEnd(8)]);
  if (flags.group) facts.push(['group', ownerName(inode.gid), ownerName(inode.gid).padEnd(8)]);
  if (flags.size || flags.du || flags.human || flags.si) {
    facts.push(['size', flags.human || flags.si ? formatSize(size, flags).trim() : size, formatSize(size, flags)]);
  }
  if (flags.date || flags.timefmt !== undefined) {
    const epochMs = flags.byChange ? inode.ctimeMs : inode.mtimeMs;
    const time = strftime(
      flags.timefmt ?? (isRecent(proc.fs, epochMs) ? '%b %e %R' : '%b %e  %Y'),
      epochMs,
      proc.env.get('TZ'),
    );
    facts.push(['time', time, time]);
  }
  return facts;
}

export function textLabel(proc: Process, flags: TreeFlags, palette: Palette | undefined, branch: TreeNode): string {
  const { inode, target, remark } = branch;
  const spell = (name: string, codes: string | undefined): string => {
    const octal = (char: string): string => `\\${(char.charCodeAt(0) & 0xff).toString(8).padStart(3, '0')}`;
    const safe = flags.literal
      ? name
      : name.replace(/[\p{Cc}\p{Cs}]/gu, (char) => (flags.hideControls ? '?' : octal(char)));
    const quoted = flags.quote ? `"${safe}"` : safe;
    return codes ? `\x1b[${codes}m${quoted}\x1b[0m` : quoted;
  };
  const facts = factsOf(proc, flags, branch).flatMap(([, , text]) => text || []);
  const name = spell(flags.fullPaths ? branch.path : branch.name, palette?.(branch.name, inode, target));
  const link = inode.type === 'symlink' ? ` -> ${spell(inode.target, palette?.(inode.target, target))}` : '';
  const mark = flags.classify && target && !flags.directoriesOnly ? typeMark(target) : '';
  return `${facts.length > 0 ? `[${facts.join(' ')}]  ` : ''}${name}${link}${mark}${remark ? `  [${remark}]` : ''}`;
}

const JSON_TYPES = { file: 'file', directory: 'directory', symlink: 'link', fifo: 'fifo', device: 'char' };

/** A JSON object without its closing brace. */
export function jsonLabel(proc: Process, flags: TreeFlags, branch: TreeNode): string {
  const { inode } = branch;
  return JSON.stringify({
    type: JSON_TYPES[inode.type],
    name: flags.fullPaths ? branch.path : branch.name,
    target: inode.type === 'symlink' ? inode.target : undefined,
    ...Object.fromEntries(factsOf(proc, flags, branch)),
    error: branch.remark,
  }).slice(0, -1);
}
