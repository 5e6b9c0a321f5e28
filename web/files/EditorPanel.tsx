import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from '../common/Icon.tsx';
import { Choices } from '../common/Notices.tsx';
import { useValue } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { downloadFile } from './download.ts';
import type { FileEditor } from './editor.ts';

interface Props {
  readonly workspace: Workspace;
  readonly editor: FileEditor;
  onClose(): void;
}

export function EditorPanel({ workspace, editor, onClose }: Props): JSX.Element {
  const { sandbox } = workspace;
  const container = useRef<HTMLDivElement>(null);
  const path = useValue(editor.path);
  const trouble = useValue(editor.trouble);
  useLayoutEffect(() => container.current?.replaceChildren(editor.element), [editor]);
  return (
    <section class="panel editor-panel" aria-label="Editor">
      <header>
        <h2 class="path">{path.startsWith(`${sandbox.cwd}/`) ? path.slice(sandbox.cwd.length + 1) : path}</h2>
        <IconButton
          icon="download"
          label="Download this file"
          onClick={() => workspace.attempt(editor.save().then(() => downloadFile(sandbox, path)))}
        />
        <IconButton icon="close" label="Close the editor" onClick={onClose} />
      </header>
      {trouble && (
        <div class="trouble" role="alert">
          <p>{trouble.text}</p>
          {trouble.theirLines && (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
            <pre tabIndex={0}>{trouble.theirLines}</pre>
          )}
          <Choices choices={trouble.choices} />
        </div>
      )}
      <div class="editor" ref={container} />
    </section>
  );
}
