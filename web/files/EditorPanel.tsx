import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from '../common/Icon.tsx';
import { Choices } from '../common/Notices.tsx';
import { useValue } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { fileUrl } from '../preview/preview.ts';
import { downloadFile } from './download.ts';
import type { FileEditor } from './editor.ts';
import { ImageView, isImage } from './ImageView.tsx';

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
  // An SVG file is text too, and shows above its editor.
  const isOnlyImage = isImage(path) && !/\.svg$/i.test(path) && trouble?.choices.length === 0;
  useLayoutEffect(() => container.current?.replaceChildren(editor.element), [editor]);
  return (
    <section class="panel editor-panel" aria-label="Editor" tabIndex={-1}>
      <header>
        <h2 class="path">{path.startsWith(`${sandbox.cwd}/`) ? path.slice(sandbox.cwd.length + 1) : path}</h2>
        {/\.html?$/i.test(path) && (
          <IconButton
            icon="eye"
            label="Preview this page"
            onClick={() => editor.save().then(() => workspace.preview.open(fileUrl(path)))}
          />
        )}
        <IconButton
          icon="download"
          label="Download this file"
          onClick={() => workspace.attempt(editor.save().then(() => downloadFile(sandbox, path)))}
        />
        <IconButton icon="close" label="Close the editor" onClick={onClose} />
      </header>
      {isImage(path) && (
        <ImageView
          key={path}
          {...{ sandbox, path }}
          whenBroken={<p class="empty">This image cannot be shown: it is damaged, too large or gone.</p>}
        />
      )}
      {trouble && !isOnlyImage && (
        <div class="trouble" role="alert">
          <p>{trouble.text}</p>
          {trouble.theirLines && (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
            <pre tabIndex={0}>{trouble.theirLines}</pre>
          )}
          <Choices choices={trouble.choices} />
        </div>
      )}
      <div class="editor" hidden={isOnlyImage} ref={container} />
    </section>
  );
}
