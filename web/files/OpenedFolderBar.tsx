import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { FileChange } from 'tabshell';
import { Changes } from '../agent/Changes.tsx';
import { shortPath } from '../agent/entries.ts';
import { IconButton } from '../common/Icon.tsx';
import { messageOf } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import type { OpenedFolder, OpenedFolders } from './opened-folders.ts';

/** Changes are compared with the folder only once it has been quiet for this long. */
const QUIET_MS = 400;

const isInGitFolder = ({ path }: FileChange): boolean => /\/\.git(\/|$)/.test(path);
const withGitFilesLast = (changes: readonly FileChange[]): FileChange[] => [
  ...changes.filter((change) => !isInGitFolder(change)),
  ...changes.filter(isInGitFolder),
];

interface Props {
  readonly workspace: Workspace;
  readonly folders: OpenedFolders;
  readonly folder: OpenedFolder;
}

/** A folder's pending changes, and a function that looks again. */
function usePending({ workspace, folder: { path } }: Props, patches: boolean): [FileChange[] | undefined, () => void] {
  const { sandbox } = workspace;
  const [changes, setChanges] = useState<FileChange[]>();
  const load = (): void => {
    if (sandbox.mounts.includes(path)) workspace.attempt(sandbox.pendingChanges(path, { patches }).then(setChanges));
  };
  useEffect(() => {
    let timer = setTimeout(load);
    const stopListening = sandbox.on('change', (all) => {
      if (!all.some((change) => change.path.startsWith(`${path}/`))) return;
      clearTimeout(timer);
      timer = setTimeout(load, QUIET_MS);
    });
    return () => {
      clearTimeout(timer);
      stopListening();
    };
  }, [sandbox, path]);
  return [changes, load];
}

function ReviewDialog({ onClose, ...props }: Props & { onClose(): void }): JSX.Element {
  const { workspace, folders, folder } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const [changes, reload] = usePending(props, true);
  const [conflicts, setConflicts] = useState<readonly string[]>([]);
  const [failure, setFailure] = useState('');
  const [isWriting, setWriting] = useState(false);
  useEffect(() => dialog.current?.showModal(), []);

  async function write(onConflict: 'leave' | 'setAside'): Promise<void> {
    setWriting(true);
    setFailure('');
    try {
      const left = await folders.writeBack(folder, onConflict);
      setConflicts(onConflict === 'leave' ? left : []);
      if (left.length === 0) dialog.current?.close();
    } catch (error) {
      setFailure(messageOf(error));
    }
    setWriting(false);
    reload();
  }

  function discard(): void {
    if (confirm(`Close ${folder.handle.name}, and lose the changes that were not written back?`))
      workspace.attempt(folders.close(folder, true));
  }

  return (
    <dialog ref={dialog} class="question" onClose={onClose} aria-labelledby="review-title">
      <header>
        <h2 id="review-title">Changes to {folder.handle.name}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </header>
      <div class="dialog-body">
        {failure && <p role="alert">{failure}</p>}
        {conflicts.length > 0 && (
          <p role="alert">
            These were also changed on your computer, and were left as they are there:{' '}
            {conflicts.map(shortPath).join(', ')}. “Keep both” renames this tab’s versions to NAME.sandbox.
          </p>
        )}
        {changes?.length === 0 && <p>Nothing is waiting to be written.</p>}
        {!!changes?.length && (
          <div class="card">
            <Changes changes={withGitFilesLast(changes)} />
          </div>
        )}
      </div>
      <footer>
        <button type="button" disabled={isWriting} onClick={discard}>
          Discard…
        </button>
        {conflicts.length > 0 && (
          <button type="button" disabled={isWriting} onClick={() => write('setAside')}>
            Keep both
          </button>
        )}
        <button type="button" class="primary" disabled={isWriting || !changes?.length} onClick={() => write('leave')}>
          {isWriting ? 'Writing…' : 'Write back'}
        </button>
      </footer>
    </dialog>
  );
}

function PendingButtons(props: Props): JSX.Element {
  const { workspace, folders, folder } = props;
  const [changes = [], reload] = usePending(props, false);
  const [reviews, setReviews] = useState(false);
  const endReview = (): void => {
    setReviews(false);
    reload();
  };
  const close = (): void => (changes.length > 0 ? setReviews(true) : workspace.attempt(folders.close(folder, false)));
  return (
    <>
      {changes.length > 0 && (
        <button type="button" class="primary" onClick={() => setReviews(true)}>
          Review {changes.length}
        </button>
      )}
      <IconButton icon="close" label={`Close ${folder.handle.name}`} onClick={close} />
      {reviews && <ReviewDialog {...props} onClose={endReview} />}
    </>
  );
}

/** One row for a folder of the person's computer. */
export function OpenedFolderBar(props: Props): JSX.Element {
  const { workspace, folders, folder } = props;
  return (
    <div class="opened-folder">
      <span title="A folder on your computer. Changes reach it when you write them back.">
        {shortPath(folder.path)}
      </span>
      {folders.isMounted(folder) ? (
        <PendingButtons {...props} />
      ) : (
        <>
          <button type="button" onClick={() => workspace.attempt(folders.reopen(folder))}>
            Reopen
          </button>
          <IconButton
            icon="close"
            label={`Forget ${folder.handle.name}`}
            onClick={() => workspace.attempt(folders.close(folder, false))}
          />
        </>
      )}
    </div>
  );
}
