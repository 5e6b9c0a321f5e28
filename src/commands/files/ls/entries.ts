import type { Files } from '../../../fs/files.ts';
import type { Inode } from '../../../fs/inode.ts';
import type { TimeField } from '../../../fs/times.ts';
import { compareText } from '../../../text/characters.ts';
import { compareVersions } from '../../../text/versions.ts';
import { displayWidth } from '../../../text/width.ts';
import { QUOTING_STYLES } from '../../shared/quoting.ts';
import type { ListingSettings } from './options.ts';

export interface ListedFile {
  readonly name: string;
  readonly path: string;
  readonly inode: Inode;
  /** The file cannot be looked up, so only its name and type are known, from its directory. */
  readonly unreachable?: boolean;
}

const known = ({ inode, unreachable }: ListedFile, key: TimeField | 'size'): number => (unreachable ? 0 : inode[key]);
const widthOf = ({ name }: ListedFile, { quoting }: ListingSettings): number =>
  displayWidth(QUOTING_STYLES.get(quoting)?.(name) ?? name);
const extensionOf = (name: string): string => /\.[^.]*$/.exec(name)?.[0] ?? '';

const ORDERS: Record<string, (a: ListedFile, b: ListedFile, settings: ListingSettings) => number> = {
  name: () => 0,
  time: (a, b, { time }) => known(b, time) - known(a, time),
  size: (a, b) => known(b, 'size') - known(a, 'size'),
  extension: (a, b) => compareText(extensionOf(a.name), extensionOf(b.name)),
  version: (a, b) => compareVersions(a.name, b.name),
  width: (a, b, settings) => widthOf(a, settings) - widthOf(b, settings),
};

export function sortEntries(fs: Files, entries: ListedFile[], settings: ListingSettings): ListedFile[] {
  const { order, flags } = settings;
  if (order === 'none') return entries;
  const compare = ORDERS[order];
  entries.sort((a, b) => compare(a, b, settings) || compareText(a.name, b.name));
  if (flags.reverse) entries.reverse();
  if (!flags.groupDirectoriesFirst) return entries;
  const isDirectory = ({ path }: ListedFile): boolean => fs.isDirectory(path);
  return [...entries.filter(isDirectory), ...entries.filter((entry) => !isDirectory(entry))];
}
