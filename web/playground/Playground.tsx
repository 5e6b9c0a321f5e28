import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { AgentPanel } from '../agent/AgentPanel.tsx';
import { Icon, IconButton } from '../common/Icon.tsx';
import { Notices } from '../common/Notices.tsx';
import { SettingsDialog } from '../common/SettingsDialog.tsx';
import { useValue } from '../common/state.ts';
import { TerminalView } from '../common/TerminalView.tsx';
import type { Workspace } from '../common/workspace.ts';
import { DropZone } from '../files/DropZone.tsx';
import { EditorPanel } from '../files/EditorPanel.tsx';
import type { Editors } from '../files/editors.ts';
import { FilesPanel } from '../files/FilesPanel.tsx';
import type { NodeRuntime } from './node-runtime.ts';
import { OfflineRuntimes } from './OfflineRuntimes.tsx';
import type { OtherTab } from './other-tab.ts';
import type { Saving } from './saving.ts';

/** A narrow screen shows one of these at a time. */
const VIEWS = [
  { view: 'agent', title: 'Agent', icon: 'chat' },
  { view: 'terminal', title: 'Terminal', icon: 'terminal' },
  { view: 'files', title: 'Files', icon: 'folder' },
] as const;

const GREETING = 'bash, in this tab. Try ls /usr/bin, or help.';
const OFFLINE_GREETING = `${GREETING}\nThis one-file build leaves out python3 and sqlite3.`;

function Preview({ url, onClose }: { url: string; onClose(): void }): JSX.Element {
  return (
    <section class="panel preview-panel" aria-label="Preview">
      <header>
        <h2 class="path">{url}</h2>
        <IconButton icon="close" label="Close the preview" onClick={onClose} />
      </header>
      <iframe
        title="Preview of the server"
        src={url}
        allow="cross-origin-isolated"
        sandbox="allow-scripts allow-same-origin allow-forms allow-modals"
      />
    </section>
  );
}

interface Props {
  readonly workspace: Workspace;
  readonly editors: Editors;
  readonly saving: Saving;
  readonly otherTab: OtherTab;
  readonly node: NodeRuntime;
  readonly isOneFile: boolean;
}

function TopBarStatus({ workspace, saving, node, isOneFile }: Omit<Props, 'editors' | 'otherTab'>): JSX.Element {
  const loading = useValue(workspace.loading);
  const runtime = useValue(node.status);
  const { network } = useValue(workspace.settings);
  const { label, problem } = useValue(saving.badge);
  const shellNetwork = `shell network: ${network.length > 0 ? 'listed URLs' : 'off'}`;
  return (
    <span class="status" role="status">
      {loading && <span class="badge busy">{loading}</span>}
      {runtime.canOffer && !isOneFile ? (
        <button type="button" class="badge" title={runtime.detail} onClick={() => node.ask()}>
          {runtime.label}
        </button>
      ) : (
        <span class="badge" title={isOneFile ? undefined : runtime.detail}>
          {isOneFile ? 'offline file' : runtime.label}
        </span>
      )}
      <span class="badge optional">{runtime.hasNetwork ? `node network: on · ${shellNetwork}` : shellNetwork}</span>
      <span class={problem ? 'badge save-state warning' : 'badge save-state optional'} title={problem} aria-live="off">
        {label}
      </span>
    </span>
  );
}

export function Playground({ workspace, editors, saving, otherTab, node, isOneFile }: Props): JSX.Element {
  const [view, setView] = useState<(typeof VIEWS)[number]['view']>('agent');
  const editor = useValue(editors.shown);
  const file = useValue(editors.path);
  const [showsSettings, setShowsSettings] = useState(false);
  const dark = useValue(workspace.dark);
  const previewUrl = useValue(node.previewUrl);
  const conversationVersion = useValue(otherTab.conversationVersion);

  return (
    <div class="playground" data-view={view}>
      <header class="top-bar">
        <h1>
          <Icon name="terminal" />
          tabshell
        </h1>
        <TopBarStatus {...{ workspace, saving, node, isOneFile }} />
        <IconButton
          icon={dark ? 'sun' : 'moon'}
          label={dark ? 'Use the light theme' : 'Use the dark theme'}
          onClick={() => workspace.change({ theme: dark ? 'light' : 'dark' })}
        />
        <IconButton icon="settings" label="Settings" onClick={() => setShowsSettings(true)} />
      </header>
      <Notices workspace={workspace} />
      <main>
        <FilesPanel workspace={workspace} selected={file} onOpen={(path) => workspace.attempt(editors.open(path))} />
        <div class="center">
          {editor && <EditorPanel workspace={workspace} editor={editor} onClose={() => editors.show(undefined)} />}
          {previewUrl && <Preview url={previewUrl} onClose={() => node.previewUrl.set(undefined)} />}
          <section class="panel terminal-panel" aria-label="Terminal">
            <header>
              <h2>Terminal</h2>
              <small class="key-hint">Esc, then Tab, moves on</small>
            </header>
            <TerminalView workspace={workspace} greeting={isOneFile ? OFFLINE_GREETING : GREETING} />
          </section>
        </div>
        <AgentPanel key={conversationVersion} workspace={workspace} onSettings={() => setShowsSettings(true)} />
      </main>
      <nav class="views" aria-label="Views">
        {VIEWS.map((one) => (
          <button key={one.view} type="button" aria-current={one.view === view} onClick={() => setView(one.view)}>
            <Icon name={one.icon} />
            {one.title}
          </button>
        ))}
      </nav>
      {showsSettings && (
        <SettingsDialog workspace={workspace} isFullSite={!isOneFile} onClose={() => setShowsSettings(false)}>
          {!isOneFile && <OfflineRuntimes />}
        </SettingsDialog>
      )}
      <DropZone workspace={workspace} />
    </div>
  );
}
