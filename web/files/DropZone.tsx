import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Workspace } from '../common/workspace.ts';
import { importFiles } from './import.ts';
import { fromDrop } from './incoming.ts';

/** Takes files that are dropped anywhere on the page. */
export function DropZone({ workspace }: { workspace: Workspace }): JSX.Element | null {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const handle = (event: DragEvent): void => {
      const { dataTransfer, type, relatedTarget } = event;
      if (!dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      setHovering(type === 'dragover' || (type === 'dragleave' && relatedTarget !== null));
      if (type === 'drop') importFiles(workspace, fromDrop(dataTransfer));
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, handle, { signal: controller.signal, capture: true });
    return () => controller.abort();
  }, [workspace]);
  return hovering ? <div class="drop-zone">Drop files, folders or archives into /workspace</div> : null;
}
