import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import type { TimeField } from '../../../fs/times.ts';
import { compareText } from '../../../text/characters.ts';
import { compareVersions } from '../../../text/versions.ts';
import { displayWidth } from '../../../text/width.ts';
import { QUOTING_STYLES } from '../../shared/quoting.ts';
import type { Settings } from './options.ts';

export interface Entry {
  readonly name: string;
  readonly path: string;
  readonly inode: Inode;
  /** Its directory tells its name and type, and nothing more can be known. */
  readonly unreachable?: boolean;
}

const known = ({ inode, unreachable }: Entry, key: TimeField | 'size'): number => (unreachable ? 0 : inode[key]);
const widthOf = ({ name }: Entry, { quoting }: Settings): number =>
  displayWidth(QUOTING_STYLES.get(quoting)?.(name) ?? name);
const extensionOf = (name: string): string => /\.[^.]*$/.exec(name)?.[0] ?? '';

const ORDERS: Record<string, (a: Entry, b: Entry, settings: Settings) => number> = {
  name: () => 0,
  time: (a, b, { time }) => known(b, time) - known(a, time),
  size: (a, b) => known(b, 'size') - known(a, 'size'),
  extension: (a, b) => compareText(extensionOf(a.name), extensionOf(b.name)),
  version: (a, b) => compareVersions(a.name, b.name),
  width: (a, b, settings) => widthOf(a, settings) - widthOf(b, settings),
};

export function sortEntries(fs: Files, entries: Entry[], settings: Settings): Entry[] {
  const { order, flags } = settings;
  if (order === 'none') return entries;
  const compare = ORDERS[order];
  entries.sort((a, b) => compare(a, b, settings) || compareText(a.name, b.name));
  if (flags.reverse) entries.reverse();
  if (!flags.groupDirectoriesFirst) return entries;
  const isDirectory = ({ path }: Entry): boolean => fs.isDirectory(path);
  return [...entries.filter(isDirectory), ...entries.filter((entry) => !isDirectory(entry))];
}
