import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type DraftProps, Toggle } from './draft-fields.tsx';
import { IconButton } from './Icon.tsx';
import { ModelFields } from './model-settings/ModelFields.tsx';
import { isHttpUrl, REGISTRIES } from './network.ts';
import { changedSettings, type Settings } from './settings.ts';
import type { Workspace } from './workspace.ts';

const PROFILES = {
  persistent: 'persistent: one lasting shell',
  stateless: 'stateless: a fresh shell each call',
  argv: 'argv: a program and its arguments',
  strict: 'strict: short commands, more refusals',
};

interface Props {
  readonly workspace: Workspace;
  /** The page may keep a key, and may use WebContainer. */
  readonly isFullSite: boolean;
  readonly children?: ComponentChildren;
  onClose(): void;
}

const prefixesIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);
const findBadPrefix = (text: string): string | undefined => prefixesIn(text).find((prefix) => !isHttpUrl(prefix));
const hasBadProxy = ({ corsProxy }: Settings): boolean => corsProxy !== '' && !isHttpUrl(corsProxy);

function AgentFields(props: DraftProps): JSX.Element {
  const { draft, onChange } = props;
  return (
    <fieldset>
      <legend>Agent</legend>
      <label class="field">
        Tool profile
        <select
          value={draft.profile}
          onChange={({ currentTarget }) => onChange({ profile: currentTarget.value as Settings['profile'] })}
        >
          {Object.entries(PROFILES).map(([name, title]) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      </label>
      <Toggle
        {...props}
        setting="approval"
        label="Ask before each command"
        help="The agent waits until you allow it."
      />
      <Toggle
        {...props}
        setting="recovery"
        label="Recovery and goal mode"
        help="A second agent corrects commands that fail at once."
      />
    </fieldset>
  );
}

interface NetworkProps extends DraftProps {
  readonly isFullSite: boolean;
  /** The allowed prefixes as they were typed. */
  readonly prefixText: string;
  onPrefixText(text: string): void;
}

function NetworkFields({ isFullSite, prefixText, onPrefixText, ...props }: NetworkProps): JSX.Element {
  const badPrefix = findBadPrefix(prefixText);
  const isProxyBad = hasBadProxy(props.draft);
  return (
    <fieldset>
      <legend>Network</legend>
      {REGISTRIES.map(({ setting, title, client }) => (
        <Toggle
          key={setting}
          {...props}
          setting={setting}
          label={`Allow ${title}`}
          help={`Lets ${client} install packages.`}
        />
      ))}
      <label class="field">
        Allowed URL prefixes, one a line
        <textarea
          rows={2}
          value={prefixText}
          placeholder="None"
          spellcheck={false}
          aria-invalid={Boolean(badPrefix)}
          onInput={({ currentTarget }) => onPrefixText(currentTarget.value)}
        />
      </label>
      {badPrefix && <small class="error">“{badPrefix}” is not an http or https URL.</small>}
      <Toggle
        {...props}
        setting="allowsPost"
        label="Allow POST"
        help="To the allowed URLs. git needs it to clone, fetch and push."
      />
      <label class="field">
        CORS proxy for git
        <input
          value={props.draft.corsProxy}
          placeholder="None"
          spellcheck={false}
          aria-invalid={isProxyBad}
          onInput={({ currentTarget }) => props.onChange({ corsProxy: currentTarget.value.trim() })}
        />
        <small class={isProxyBad ? 'error' : undefined}>
          {isProxyBad
            ? 'This is not an http or https URL.'
            : 'GitHub needs one. It sees the code, and any password in the URL.'}
        </small>
      </label>
      {isFullSite && (
        <Toggle
          {...props}
          setting="webContainerAgreed"
          label="Run node and npm in WebContainer"
          help="More of Node, from StackBlitz. It gets your files, and its programs have a network."
        />
      )}
    </fieldset>
  );
}

export function SettingsDialog({ workspace, isFullSite, children, onClose }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [opened] = useState(workspace.settings.value);
  const [draft, setDraft] = useState(opened);
  const [prefixText, setPrefixText] = useState(draft.network.join('\n'));
  const fields: DraftProps = { draft, onChange: (changes) => setDraft((latest) => ({ ...latest, ...changes })) };
  const hasFault = findBadPrefix(prefixText) !== undefined || hasBadProxy(draft);
  const save = (): void => workspace.change(changedSettings(opened, { ...draft, network: prefixesIn(prefixText) }));
  useEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="settings-title">
      <form method="dialog" onSubmit={save}>
        <header>
          <h2 id="settings-title">Settings</h2>
          <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
        </header>
        <div class="dialog-body">
          {!workspace.embedder.hasModel && <ModelFields {...fields} isFullSite={isFullSite} />}
          <AgentFields {...fields} />
          <NetworkFields {...fields} isFullSite={isFullSite} prefixText={prefixText} onPrefixText={setPrefixText} />
          {children}
        </div>
        <footer>
          <button type="submit" class="primary" disabled={hasFault}>
            Save
          </button>
        </footer>
      </form>
    </dialog>
  );
}
