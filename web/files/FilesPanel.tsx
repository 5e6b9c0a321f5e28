import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { IconButton } from '../common/Icon.tsx';
import { useValue } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { downloadWorkspace } from './download.ts';
import { FileTree } from './FileTree.tsx';
import { importFiles } from './import.ts';
import { fromInput } from './incoming.ts';
import { OpenedFolderBar } from './OpenedFolderBar.tsx';
import { canOpenFolders, OpenedFolders } from './opened-folders.ts';

interface Props {
  readonly workspace: Workspace;
  readonly selected: string | undefined;
  onOpen(path: string, byKeyboard: boolean): void;
}

export function FilesPanel({ workspace, selected, onOpen }: Props): JSX.Element {
  const { sandbox } = workspace;
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  const folders = useMemo(() => new OpenedFolders(workspace), [workspace]);
  const opened = useValue(folders.all);
  useEffect(() => workspace.attempt(folders.resume()), [folders]);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    importFiles(workspace, Promise.resolve(fromInput(currentTarget.files)));
    currentTarget.value = '';
  };
  const whenEmpty = <p class="empty">Drop files, a folder, a .zip or a .tar.gz here. They stay in this browser.</p>;
  return (
    <section class="panel files-panel" aria-label="Files">
      <header>
        <h2>Files</h2>
        <IconButton icon="upload" label="Import files" onClick={() => files.current?.click()} />
        <IconButton icon="folder" label="Import a folder" onClick={() => folder.current?.click()} />
        <IconButton
          icon="download"
          label="Download the workspace"
          onClick={() => workspace.attempt(downloadWorkspace(sandbox))}
        />
        <input ref={files} type="file" hidden multiple onChange={take} />
        <input ref={folder} type="file" hidden {...{ webkitdirectory: true }} onChange={take} />
      </header>
      <div class="scrolls">
        <FileTree sandbox={sandbox} path={sandbox.cwd} {...{ selected, onOpen, whenEmpty }} />
      </div>
      {opened.map((one) => (
        <OpenedFolderBar key={one.path} workspace={workspace} folders={folders} folder={one} />
      ))}
      {canOpenFolders() && (
        <button type="button" class="quiet open-folder" onClick={() => workspace.attempt(folders.pick())}>
          Open a folder…
        </button>
      )}
    </section>
  );
}
