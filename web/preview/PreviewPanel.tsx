import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon, IconButton } from '../common/Icon.tsx';
import { useValue } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { addressOf, type Preview } from './preview.ts';

/** A button for each server in the sandbox. */
export function ServerButtons({ preview }: { preview: Preview }): JSX.Element {
  return (
    <span class="servers">
      {useValue(preview.ports).map((port) => (
        <button
          key={port}
          type="button"
          class="badge"
          title="Show in the preview"
          onClick={() => preview.open(`localhost:${port}/`)}
        >
          <Icon name="eye" />
          localhost:{port}
        </button>
      ))}
    </span>
  );
}

function AddressField({ preview }: { preview: Preview }): JSX.Element {
  const address = addressOf(useValue(preview.url));
  const [typed, setTyped] = useState<string>();
  const submit = (event: Event): void => {
    event.preventDefault();
    preview.open((typed ?? address).trim());
    setTyped(undefined);
  };
  return (
    <form class="address" onSubmit={submit}>
      <input
        class="path"
        aria-label="Address of the preview"
        spellcheck={false}
        autocapitalize="off"
        value={typed ?? address}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={() => setTyped(undefined)}
      />
    </form>
  );
}

export function PreviewPanel({ workspace }: { workspace: Workspace }): JSX.Element | null {
  const { preview, sandbox } = workspace;
  const request = useValue(preview.request);
  const problems = useValue(preview.problems);
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!request) return undefined;
    const element = container.current as HTMLDivElement;
    const shown = import('./frame.ts').then(({ showPage }) =>
      preview.request.value === request ? showPage(element, sandbox, preview, request) : undefined,
    );
    workspace.attempt(shown);
    return () =>
      void shown.then(
        (remove) => remove?.(),
        () => {},
      );
  }, [request, workspace, preview, sandbox]);
  if (!request) return null;
  return (
    <section class="panel preview-panel" aria-label="Preview">
      <header>
        {preview.canGoBack && <IconButton icon="back" label="Back" onClick={() => preview.back()} />}
        <AddressField preview={preview} />
        <IconButton icon="reload" label="Reload the preview" onClick={() => preview.reload()} />
        <IconButton icon="close" label="Close the preview" onClick={() => preview.close()} />
      </header>
      <div class="preview-frame" ref={container} />
      {problems.length > 0 && (
        <div class="trouble">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
          <pre tabIndex={0} role="status">
            {problems.join('\n')}
          </pre>
        </div>
      )}
    </section>
  );
}
