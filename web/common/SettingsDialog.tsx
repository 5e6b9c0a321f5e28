import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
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

type KeyOf<Type> = { [Key in keyof Settings]: Settings[Key] extends Type ? Key : never }[keyof Settings];

export function SettingsDialog({ workspace, isFullSite, children, onClose }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [opened] = useState(workspace.settings.value);
  const [draft, setDraft] = useState(opened);
  const [network, setNetwork] = useState(draft.network.join('\n'));
  const prefixes = network.split(/\s+/).filter(Boolean);
  const badPrefix = prefixes.find((prefix) => !isHttpUrl(prefix));
  const isProxyBad = draft.corsProxy !== '' && !isHttpUrl(draft.corsProxy);
  useEffect(() => dialog.current?.showModal(), []);

  const toggle = (key: KeyOf<boolean>, label: string, help: string): JSX.Element => (
    <label class="toggle">
      <input
        type="checkbox"
        checked={draft[key]}
        onChange={({ currentTarget }) => setDraft({ ...draft, [key]: currentTarget.checked })}
      />
      <span>
        {label}
        <small>{help}</small>
      </span>
    </label>
  );
  const choice = (
    label: string,
    value: string,
    options: [string, string][],
    choose: (value: string) => Partial<Settings>,
  ): JSX.Element => (
    <label class="field">
      {label}
      <select value={value} onChange={({ currentTarget }) => setDraft({ ...draft, ...choose(currentTarget.value) })}>
        {options.map(([name, title]) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );

  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="settings-title">
      <form method="dialog" onSubmit={() => workspace.change(changedSettings(opened, { ...draft, network: prefixes }))}>
        <header>
          <h2 id="settings-title">Settings</h2>
          <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
        </header>
        <div class="dialog-body">
          {!workspace.embedder.hasModel && (
            <ModelFields
              draft={draft}
              isFullSite={isFullSite}
              onChange={(changes) => setDraft((latest) => ({ ...latest, ...changes }))}
            />
          )}
          <fieldset>
            <legend>Agent</legend>
            {choice('Tool profile', draft.profile, Object.entries(PROFILES), (profile) => ({
              profile: profile as Settings['profile'],
            }))}
            {toggle('approval', 'Ask before each command', 'The agent waits until you allow it.')}
            {toggle('recovery', 'Recovery and goal mode', 'A second agent corrects commands that fail at once.')}
          </fieldset>
          <fieldset>
            <legend>Network</legend>
            {REGISTRIES.map(({ setting, title, client }) =>
              toggle(setting, `Allow ${title}`, `Lets ${client} install packages.`),
            )}
            <label class="field">
              Allowed URL prefixes, one a line
              <textarea
                rows={2}
                value={network}
                placeholder="None"
                spellcheck={false}
                aria-invalid={Boolean(badPrefix)}
                onInput={({ currentTarget }) => setNetwork(currentTarget.value)}
              />
            </label>
            {badPrefix && <small class="error">“{badPrefix}” is not an http or https URL.</small>}
            {toggle('allowsPost', 'Allow POST', 'To the allowed URLs. git needs it to clone, fetch and push.')}
            <label class="field">
              CORS proxy for git
              <input
                value={draft.corsProxy}
                placeholder="None"
                spellcheck={false}
                aria-invalid={isProxyBad}
                onInput={({ currentTarget }) => setDraft({ ...draft, corsProxy: currentTarget.value.trim() })}
              />
              <small class={isProxyBad ? 'error' : undefined}>
                {isProxyBad
                  ? 'This is not an http or https URL.'
                  : 'GitHub needs one. It sees the code, and any password in the URL.'}
              </small>
            </label>
            {isFullSite &&
              toggle(
                'webContainerAgreed',
                'Run node and npm in WebContainer',
                'More of Node, from StackBlitz. It gets your files, and its programs have a network.',
              )}
          </fieldset>
          {children}
        </div>
        <footer>
          <button type="submit" class="primary" disabled={Boolean(badPrefix) || isProxyBad}>
            Save
          </button>
        </footer>
      </form>
    </dialog>
  );
}
