import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { DirectoryEntry, Sandbox } from 'tabshell';
import { Icon } from '../common/Icon.tsx';
import { messageOf } from '../common/state.ts';

const PAGE = 300;

interface Props {
  readonly sandbox: Sandbox;
  readonly path: string;
  readonly depth?: number;
  readonly selected: string | undefined;
  readonly whenEmpty?: JSX.Element;
  onOpen(path: string): void;
}

/** Gives the cause where the folder cannot be read. */
function useEntries(sandbox: Sandbox, path: string): DirectoryEntry[] | string | undefined {
  const [entries, setEntries] = useState<DirectoryEntry[] | string>();
  useEffect(() => {
    const foldersFirst = (all: DirectoryEntry[]): void =>
      setEntries(all.sort((a, b) => +b.isDirectory() - +a.isDirectory()));
    const load = (): void =>
      void sandbox.fs
        .readdir(path, { withFileTypes: true })
        .then(foldersFirst, (error) => setEntries(messageOf(error)));
    const isHere = (changed: string): boolean =>
      changed === path || changed.slice(0, changed.lastIndexOf('/')) === path;
    load();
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
        <Entry key={entry.name} {...props} entry={entry} />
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

function Entry({ entry, ...props }: Props & { entry: DirectoryEntry }): JSX.Element {
  const [open, setOpen] = useState(false);
  const path = `${props.path}/${entry.name}`;
  const isFolder = entry.isDirectory();
  return (
    <li>
      <button
        type="button"
        title={entry.name}
        aria-expanded={isFolder ? open : undefined}
        aria-current={path === props.selected}
        onClick={() => (isFolder ? setOpen(!open) : props.onOpen(path))}
      >
        <Icon name={isFolder ? 'chevron' : 'file'} />
        <span>{entry.name}</span>
      </button>
      {isFolder && open && <FileTree {...props} path={path} depth={(props.depth ?? 0) + 1} />}
    </li>
  );
}
