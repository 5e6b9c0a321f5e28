import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { listModels } from '../../agent/provider-models.ts';
import { Toggle } from '../draft-fields.tsx';
import { baseUrlFault, isKeyForgotten, KEY_FORGOTTEN, keyFault } from '../settings.ts';
import { messageOf } from '../state.ts';
import type { FieldsProps } from './ModelFields.tsx';

interface TextFieldProps {
  readonly label: string;
  readonly value: string;
  /** What is wrong with the value. The form cannot be saved while there is a fault. */
  readonly fault?: string;
  readonly isSecret?: boolean;
  readonly list?: string;
  onInput(value: string): void;
}

function TextField({ label, value, fault = '', isSecret, list, onInput }: TextFieldProps): JSX.Element {
  return (
    <>
      <label class="field">
        {label}
        <input
          {...{ type: (isSecret ? 'password' : 'text') as 'text', value, list }}
          ref={(input) => input?.setCustomValidity(fault)}
          required={!isSecret}
          aria-invalid={Boolean(fault)}
          autocomplete="off"
          spellcheck={false}
          onInput={({ currentTarget }) => onInput(currentTarget.value.trim())}
        />
      </label>
      {fault && <small class="error">{fault}</small>}
    </>
  );
}

export function ServerFields({ draft, isFullSite, onChange }: FieldsProps): JSX.Element {
  const [listed, setListed] = useState<readonly string[] | undefined>();
  const [listFault, setListFault] = useState('');
  const faults = { url: baseUrlFault(draft.baseUrl), key: keyFault(draft.key) };
  // Only a click asks, so that the key never goes to an address that is half typed.
  async function list(): Promise<void> {
    setListed(undefined);
    setListFault('');
    try {
      const names = (await listModels(draft)).map(({ id }) => id);
      setListed(names);
      if (!draft.model && names.length > 0) onChange({ model: names[0] });
    } catch (error) {
      setListFault(messageOf(error));
    }
  }
  return (
    <>
      <TextField
        label="Base URL"
        value={draft.baseUrl}
        fault={faults.url}
        onInput={(baseUrl) => onChange({ baseUrl })}
      />
      <TextField
        label="API key"
        isSecret
        value={draft.key}
        fault={faults.key}
        onInput={(key) => onChange({ key, usesKey: key !== '' })}
      />
      {isKeyForgotten(draft) && <small class="error">{KEY_FORGOTTEN}</small>}
      <small>The key goes from this page straight to the provider, and never enters the sandbox.</small>
      {isFullSite && (
        <Toggle
          {...{ draft, onChange }}
          setting="remembersKey"
          label="Remember the key"
          help="Otherwise it is gone when you reload or close the page."
        />
      )}
      <div class="field-row">
        <TextField
          label="Model name"
          value={draft.model}
          list="listed-models"
          onInput={(model) => onChange({ model })}
        />
        <button type="button" disabled={Boolean(faults.url ?? faults.key)} onClick={list}>
          List models
        </button>
      </div>
      <datalist id="listed-models">
        {listed?.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {(listFault || listed) && (
        <small role="status" class={listFault ? 'error' : ''}>
          {listFault ||
            `Models listed: ${listed?.length}. ${listed?.includes(draft.model) ? 'This is one of them.' : 'This is not one of them: clear the name to pick one.'}`}
        </small>
      )}
    </>
  );
}
