import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { AgentPanel } from '../agent/AgentPanel.tsx';
import { approvalsOf } from '../agent/approvals.ts';
import { Icon, IconButton } from '../common/Icon.tsx';
import { Notices } from '../common/Notices.tsx';
import { allowedPrefixes } from '../common/network.ts';
import { SettingsDialog } from '../common/SettingsDialog.tsx';
import { useValue } from '../common/state.ts';
import { TerminalView } from '../common/TerminalView.tsx';
import type { Workspace } from '../common/workspace.ts';
import { DropZone } from '../files/DropZone.tsx';
import { EditorPanel } from '../files/EditorPanel.tsx';
import type { Editors } from '../files/editors.ts';
import { FilesPanel } from '../files/FilesPanel.tsx';
import { OfflineFields } from '../offline/OfflineFields.tsx';
import type { OfflineCopy } from '../offline/offline-copy.ts';
import { PreviewPanel, ServerButtons } from '../preview/PreviewPanel.tsx';
import type { NodeRuntime } from './node-runtime.ts';
import type { OtherTab } from './other-tab.ts';
import type { Saving } from './saving.ts';

/** A narrow screen shows one of these at a time. */
const VIEWS = [
  { view: 'agent', title: 'Agent', icon: 'chat' },
  { view: 'terminal', title: 'Terminal', icon: 'terminal' },
  { view: 'files', title: 'Files', icon: 'folder' },
  { view: 'preview', title: 'Preview', icon: 'eye' },
] as const;

const GREETING = 'bash, in this tab. Try ls /usr/bin, or help.';
const SMALL_GREETING = `${GREETING}\nThis one-file build leaves out python3 and sqlite3.`;

/** A server in WebContainer has an address of its own. */
function ContainerPreview({ url, onClose }: { url: string; onClose(): void }): JSX.Element {
  return (
    <section class="panel preview-panel" aria-label="Preview from WebContainer">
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
  readonly offline: OfflineCopy | undefined;
  readonly isOneFile: boolean;
}

function TopBarStatus({
  workspace,
  saving,
  node,
  isOneFile,
}: Omit<Props, 'editors' | 'otherTab' | 'offline'>): JSX.Element {
  const loading = useValue(workspace.loading);
  const runtime = useValue(node.status);
  const network = allowedPrefixes(useValue(workspace.settings));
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

type View = (typeof VIEWS)[number]['view'];

interface ViewSwitcherProps {
  readonly workspace: Workspace;
  readonly view: View;
  readonly hasPreview: boolean;
  onChoose(view: View): void;
}

function ViewSwitcher({ workspace, view, hasPreview, onChoose }: ViewSwitcherProps): JSX.Element {
  const isAsked = useValue(approvalsOf(workspace)).some(({ asker }) => asker === 'agent');
  return (
    <nav class="views" aria-label="Views">
      {VIEWS.filter((one) => one.view !== 'preview' || hasPreview).map((one) => (
        <button key={one.view} type="button" aria-current={one.view === view} onClick={() => onChoose(one.view)}>
          <Icon name={one.icon} />
          {one.title}
          {one.view === 'agent' && isAsked && <span class="dot" role="img" aria-label="waits for your answer" />}
        </button>
      ))}
    </nav>
  );
}

export function Playground({ workspace, editors, saving, otherTab, node, offline, isOneFile }: Props): JSX.Element {
  const [chosenView, setView] = useState<View>('agent');
  const editor = useValue(editors.shown);
  const file = useValue(editors.path);
  const [showsSettings, setShowsSettings] = useState(false);
  const dark = useValue(workspace.dark);
  const previewUrl = useValue(node.previewUrl);
  const conversationVersion = useValue(otherTab.conversationVersion);
  const hasPreview = useValue(workspace.preview.request) !== undefined || previewUrl !== undefined;
  const view = chosenView === 'preview' && !hasPreview ? 'terminal' : chosenView;
  const openings = useValue(workspace.preview.openings);
  useEffect(() => void (openings > 0 && setView('preview')), [openings]);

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
        <FilesPanel
          workspace={workspace}
          selected={file}
          onOpen={(path, byKeyboard) => workspace.attempt(editors.open(path, byKeyboard))}
        />
        <div class="center">
          {editor && <EditorPanel workspace={workspace} editor={editor} onClose={() => editors.show(undefined)} />}
          {previewUrl && <ContainerPreview url={previewUrl} onClose={() => node.previewUrl.set(undefined)} />}
          <PreviewPanel workspace={workspace} />
          <section class="panel terminal-panel" aria-label="Terminal">
            <header>
              <h2>Terminal</h2>
              <small class="key-hint">Esc, then Tab, moves on</small>
              <ServerButtons preview={workspace.preview} />
            </header>
            <TerminalView
              workspace={workspace}
              greeting={workspace.sandbox.programs.includes('python3') ? GREETING : SMALL_GREETING}
            />
          </section>
        </div>
        <AgentPanel key={conversationVersion} workspace={workspace} onSettings={() => setShowsSettings(true)} />
      </main>
      <ViewSwitcher {...{ workspace, view, hasPreview }} onChoose={setView} />
      {showsSettings && (
        <SettingsDialog workspace={workspace} isFullSite={!isOneFile} onClose={() => setShowsSettings(false)}>
          {offline && <OfflineFields copy={offline} />}
        </SettingsDialog>
      )}
      <DropZone workspace={workspace} />
    </div>
  );
}
