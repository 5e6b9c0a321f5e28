import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { DraftProps } from '../draft-fields.tsx';
import { PROVIDERS, type ProviderName } from '../settings.ts';
import { ServerFields } from './ServerFields.tsx';

export interface FieldsProps extends DraftProps {
  /** The page may keep a key, and a model. */
  readonly isFullSite: boolean;
}

function TabFields(props: FieldsProps): JSX.Element | null {
  const [module, setModule] = useState<typeof import('./TabModelFields.tsx')>();
  useEffect(() => void import('./TabModelFields.tsx').then(setModule), []);
  return module ? <module.TabModelFields {...props} /> : null;
}

export function ModelFields(props: FieldsProps): JSX.Element {
  const { draft, isFullSite, onChange } = props;
  // A key is for one provider, and must not follow to another.
  const switchTo = (provider: ProviderName): void => {
    const { baseUrl, model } = PROVIDERS[provider];
    onChange({ provider, baseUrl, model, key: '', usesKey: false, contextLength: 0 });
  };
  const isInTab = draft.provider === 'tab';
  const usualContext = PROVIDERS[draft.provider].contextLength.toLocaleString('en');
  return (
    <fieldset>
      <legend>Model</legend>
      <label class="field">
        Provider
        <select value={draft.provider} onChange={({ currentTarget }) => switchTo(currentTarget.value as ProviderName)}>
          {Object.entries(PROVIDERS).map(([name, { label }]) => (
            <option key={name} value={name} disabled={name === 'tab' && !isFullSite}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {draft.provider !== 'scripted' && (
        <>
          {isInTab ? isFullSite && <TabFields {...props} /> : <ServerFields key={draft.provider} {...props} />}
          <label class="field">
            Context, in tokens
            <input
              type="number"
              min={1024}
              value={draft.contextLength || ''}
              placeholder={isInTab ? usualContext : `What the provider reports, or else ${usualContext}`}
              onInput={({ currentTarget }) => onChange({ contextLength: Number(currentTarget.value) })}
            />
          </label>
        </>
      )}
    </fieldset>
  );
}
