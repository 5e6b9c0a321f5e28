import type { JSX } from 'preact';
import { downloadWorkspace } from '../files/download.ts';
import { IconButton } from './Icon.tsx';
import { useValue } from './state.ts';
import type { Workspace } from './workspace.ts';

export function Notices({ workspace }: { workspace: Workspace }): JSX.Element {
  const notices = useValue(workspace.notices);
  return (
    <div class="notices" role="status">
      {notices.map((notice) => (
        <div class="notice" key={notice.text}>
          <p>{notice.text}</p>
          {notice.offersDownload && (
            <button type="button" onClick={() => workspace.attempt(downloadWorkspace(workspace.sandbox))}>
              Download workspace
            </button>
          )}
          <IconButton
            icon="close"
            label="Dismiss"
            onClick={() => workspace.notices.set(notices.filter((one) => one !== notice))}
          />
        </div>
      ))}
    </div>
  );
}
