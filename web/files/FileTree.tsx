import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Sandbox } from 'tabshell';
import { Icon } from '../common/Icon.tsx';
import { messageOf } from '../common/state.ts';

const PAGE = 300;

interface Props {
  readonly sandbox: Sandbox;
  readonly path: string;
  readonly depth?: number;
  readonly selected: string | undefined;
  readonly whenEmpty?: JSX.Element;
  onOpen(path: string, byKeyboard: boolean): void;
}

interface FolderEntry {
  readonly name: string;
  /** A link to a folder counts as one. */
  readonly isFolder: boolean;
}

async function listFolder({ fs }: Sandbox, path: string): Promise<FolderEntry[]> {
  const entries = await fs.readdir(path, { withFileTypes: true });
  const items = entries.map(async (entry) => {
    const target = entry.isSymbolicLink() ? await fs.stat(`${path}/${entry.name}`).catch(() => entry) : entry;
    return { name: entry.name, isFolder: target.isDirectory() };
  });
  const all = await Promise.all(items);
  return [...all.filter(({ isFolder }) => isFolder), ...all.filter(({ isFolder }) => !isFolder)];
}

/** A folder's entries, or a text that says why it cannot be read. It is `undefined` while they load. */
function useEntries(sandbox: Sandbox, path: string): FolderEntry[] | string | undefined {
  const [entries, setEntries] = useState<FolderEntry[] | string>();
  useEffect(() => {
    // Changes are reported by their real paths, which differ below a link.
    let realPath = path;
    let latest = 0;
    const load = async (): Promise<void> => {
      const turn = ++latest;
      const [listed, real] = await Promise.all([
        listFolder(sandbox, path).catch(messageOf),
        sandbox.fs.realpath(path).catch(() => path),
      ]);
      if (turn !== latest) return;
      realPath = real;
      setEntries(listed);
    };
    const isHere = (changed: string): boolean =>
      changed === path || changed === realPath || changed.slice(0, changed.lastIndexOf('/')) === realPath;
    void load();
    const stops = [
      sandbox.on('change', (changes) => changes.some((change) => isHere(change.path)) && load()),
      sandbox.on('mount', load),
      // What changes in a mount's source is no `change`, and shows after a call.
      sandbox.on('call', () => (path.includes('/node_modules') || sandbox.mounts.length > 0) && load()),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [sandbox, path]);
  return entries;
}

/** A folder's entries, kept up to date. What lies below is read when it is opened. */
export function FileTree({ whenEmpty, ...props }: Props): JSX.Element | null {
  const entries = useEntries(props.sandbox, props.path);
  const [shown, setShown] = useState(PAGE);
  if (typeof entries === 'string') return <p class="empty">{entries}</p>;
  if (!entries?.length) return (entries && whenEmpty) ?? null;
  return (
    <ul class="tree" style={{ '--depth': props.depth ?? 0 }}>
      {entries.slice(0, shown).map((entry) => (
        <TreeRow key={entry.name} {...props} entry={entry} />
      ))}
      {entries.length > shown && (
        <li>
          <button type="button" onClick={() => setShown(shown + PAGE)}>
            {entries.length - shown} more…
          </button>
        </li>
      )}
    </ul>
  );
}

function TreeRow({ entry, ...props }: Props & { entry: FolderEntry }): JSX.Element {
  const [open, setOpen] = useState(false);
  const path = `${props.path}/${entry.name}`;
  const { isFolder } = entry;
  return (
    <li>
      <button
        type="button"
        title={entry.name}
        aria-expanded={isFolder ? open : undefined}
        aria-current={path === props.selected}
        onClick={({ detail: clicks }) => (isFolder ? setOpen(!open) : props.onOpen(path, clicks === 0))}
      >
        <Icon name={isFolder ? 'chevron' : 'file'} />
        <span>{entry.name}</span>
      </button>
      {isFolder && open && <FileTree {...props} path={path} depth={(props.depth ?? 0) + 1} />}
    </li>
  );
}
