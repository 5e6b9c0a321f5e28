import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../common/Icon.tsx';
import { messageOf } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { downloadFile } from './download.ts';

export function EditorPanel({
  workspace,
  path,
  onClose,
}: {
  workspace: Workspace;
  path: string;
  onClose(): void;
}): JSX.Element {
  const { sandbox } = workspace;
  const container = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState<unknown>();
  useEffect(() => {
    const opening = import('./editor.ts').then(
      ({ FileEditor }) => container.current && new FileEditor(container.current, sandbox, path, setProblem),
      setProblem,
    );
    return () => void opening.then((editor) => editor?.close());
  }, [sandbox, path]);
  return (
    <section class="panel editor-panel" aria-label="Editor">
      <header>
        <h2 class="path">{path.slice(sandbox.cwd.length + 1)}</h2>
        <IconButton
          icon="download"
          label="Download this file"
          onClick={() => workspace.attempt(downloadFile(sandbox, path))}
        />
        <IconButton icon="close" label="Close the editor" onClick={onClose} />
      </header>
      {problem !== undefined && (
        <p class="empty" role="alert">
          {messageOf(problem)}
        </p>
      )}
      <div class="editor" ref={container} />
    </section>
  );
}
