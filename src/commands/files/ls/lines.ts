import type { Inode } from '../../../fs/inode.ts';
import { formatMode, ownerName } from '../../../fs/modes.ts';
import { timeOf } from '../../../fs/times.ts';
import type { Process } from '../../../kernel/index.ts';
import { formatInstant, strftime } from '../../../text/dates/index.ts';
import { displayWidth } from '../../../text/width.ts';
import { allocatedBytes, deviceNumbers, isRecent } from '../../shared/metadata.ts';
import { inColumns, inRuns } from './columns.ts';
import type { ListedFile } from './entries.ts';
import type { NameStyle } from './names.ts';
import type { ListingSettings } from './options.ts';

/** One field before the name. */
interface Field {
  text(inode: Inode): string;
  readonly alignsLeft?: boolean;
  /** The field's text for a file that cannot be reached. The default is `?`. */
  unknown?(inode: Inode): string;
}

function chooseFields({ flags, layout, sizeUnit, spaceUnit }: ListingSettings): Field[] {
  const fields: Field[] = [];
  if (flags.inode) fields.push({ text: ({ ino }) => String(ino) });
  if (flags.size) fields.push({ text: (inode) => spaceUnit.format(allocatedBytes(inode)) });
  if (layout !== 'long') return fields;
  const owner = (key: 'uid' | 'gid'): Field => ({
    text: (inode) => (flags.numericUidGid ? String(inode[key]) : ownerName(inode[key])),
    alignsLeft: !flags.numericUidGid,
  });
  fields.push(
    { text: formatMode, unknown: (inode) => formatMode(inode)[0].padEnd(10, '?') },
    { text: ({ nlink }) => String(nlink) },
  );
  if (!flags.noOwner) fields.push(owner('uid'));
  if (!flags.noGroup && !flags.longNoGroup) fields.push(owner('gid'));
  if (flags.author) fields.push(owner('uid'));
  fields.push({
    text: (inode) => (inode.type === 'device' ? deviceNumbers(inode).join(', ') : sizeUnit.format(inode.size)),
  });
  return fields;
}

/** The lines for `entries`. Fields are as wide as `measured` needs them. */
export function* formatLines(
  proc: Process,
  settings: ListingSettings,
  style: NameStyle,
  entries: ListedFile[],
  measured = entries,
): Generator<string> {
  const { layout, lineWidth, flags, timeFormats } = settings;
  const fields = chooseFields(settings);
  const textOf = (field: Field, { inode, unreachable }: ListedFile): string =>
    unreachable ? (field.unknown?.(inode) ?? '?') : field.text(inode);
  const widths = fields.map((field) =>
    layout === 'commas' ? 0 : measured.reduce((width, entry) => Math.max(width, textOf(field, entry).length), 0),
  );
  const fieldsOf = (entry: ListedFile): string =>
    fields.map((field, i) => `${textOf(field, entry)[field.alignsLeft ? 'padEnd' : 'padStart'](widths[i])} `).join('');
  const indentOf = style.indents(measured);

  function longLine(entry: ListedFile): string {
    const { inode, path, unreachable } = entry;
    const timeZone = proc.env.get('TZ');
    const instant = timeOf(inode, settings.time);
    const time = unreachable
      ? '?'.padStart(strftime(timeFormats[0], 0, timeZone).length)
      : formatInstant(timeFormats[isRecent(proc.fs, instant.epochMs) ? 1 : 0], instant, timeZone);
    const head = `${fieldsOf(entry)}${time} ${indentOf(entry)}${style.paint(entry)}`;
    if (inode.type !== 'symlink') return head + style.mark(inode);
    return unreachable ? head : `${head} -> ${style.paintTarget(inode.target, proc.fs.find(path))}`;
  }

  if (layout === 'long' || layout === 'lines') {
    for (const entry of entries)
      yield layout === 'long' ? longLine(entry) : fieldsOf(entry) + style.paint(entry) + style.mark(entry.inode);
    return;
  }
  const cells = entries.map((entry) => {
    const before = fieldsOf(entry) + indentOf(entry);
    const mark = style.mark(entry.inode);
    const width = before.length + displayWidth(style.quote(entry.name)) + mark.length;
    return { width, render: () => before + style.paint(entry) + mark };
  });
  if (layout === 'commas' || lineWidth === Infinity) yield* inRuns(cells, lineWidth, layout === 'commas' ? ',' : ' ');
  else yield* inColumns(cells, lineWidth, layout === 'across', style.isColored ? 0 : flags.tabsize);
}
