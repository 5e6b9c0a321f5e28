import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { AgentPanel } from '../agent/AgentPanel.tsx';
import { Notices } from '../common/Notices.tsx';
import { SettingsDialog } from '../common/SettingsDialog.tsx';
import { useValue } from '../common/state.ts';
import { TerminalView } from '../common/TerminalView.tsx';
import type { Workspace } from '../common/workspace.ts';
import { DropZone } from '../files/DropZone.tsx';
import { PreviewPanel, ServerButtons } from '../preview/PreviewPanel.tsx';

interface Props {
  readonly workspace: Workspace;
  readonly hasAgent: boolean;
  /** The agent starts on it as soon as it is given. */
  readonly task?: string;
}

export function Widget({ workspace, hasAgent, task }: Props): JSX.Element {
  const [showsSettings, setShowsSettings] = useState(false);
  const loading = useValue(workspace.loading);
  return (
    <div class="widget">
      <Notices workspace={workspace} />
      <main>
        {hasAgent && <AgentPanel workspace={workspace} task={task} onSettings={() => setShowsSettings(true)} />}
        <div class="center">
          <PreviewPanel workspace={workspace} />
          <section class="panel terminal-panel" aria-label="Terminal">
            <ServerButtons preview={workspace.preview} />
            <TerminalView workspace={workspace} />
          </section>
        </div>
      </main>
      {loading && <span class="badge busy">{loading}</span>}
      {showsSettings && (
        <SettingsDialog workspace={workspace} isFullSite={false} onClose={() => setShowsSettings(false)} />
      )}
      <DropZone workspace={workspace} />
    </div>
  );
}
