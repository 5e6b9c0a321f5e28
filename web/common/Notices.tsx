import type { JSX } from 'preact';
import { IconButton } from './Icon.tsx';
import { useValue } from './state.ts';
import type { Choice, Workspace } from './workspace.ts';

export function Choices({ choices }: { choices: readonly Choice[] }): JSX.Element {
  return (
    <>
      {choices.map(({ label, choose }) => (
        <button key={label} type="button" onClick={choose}>
          {label}
        </button>
      ))}
    </>
  );
}

export function Notices({ workspace }: { workspace: Workspace }): JSX.Element {
  const notices = useValue(workspace.notices);
  const progress = useValue(workspace.importProgress);
  return (
    <div class="notices" role="status">
      {notices.map((notice) => (
        <div class="notice" key={notice.text}>
          <p>{notice.text}</p>
          <Choices choices={notice.choices ?? []} />
          {!notice.stays && <IconButton icon="close" label="Dismiss" onClick={() => workspace.dismiss(notice)} />}
        </div>
      ))}
      {progress && (
        <label class="progress">
          {progress.text}
          <progress {...(progress.fraction !== undefined && { value: progress.fraction })} />
        </label>
      )}
    </div>
  );
}
