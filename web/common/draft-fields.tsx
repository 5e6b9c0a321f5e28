// Form fields that edit a draft of the settings.
import type { JSX } from 'preact';
import type { Settings } from './settings.ts';

export interface DraftProps {
  readonly draft: Settings;
  onChange(changes: Partial<Settings>): void;
}

type BooleanSetting = { [Name in keyof Settings]: Settings[Name] extends boolean ? Name : never }[keyof Settings];

interface ToggleProps extends DraftProps {
  readonly setting: BooleanSetting;
  readonly label: string;
  readonly help: string;
}

export function Toggle({ draft, onChange, setting, label, help }: ToggleProps): JSX.Element {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        checked={draft[setting]}
        onChange={({ currentTarget }) => onChange({ [setting]: currentTarget.checked })}
      />
      <span>
        {label}
        <small>{help}</small>
      </span>
    </label>
  );
}
