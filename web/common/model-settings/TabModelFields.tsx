import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatSize, LISTED_MODELS, type ListedModel } from '../../agent/tab-model/catalog.ts';
import {
  downloadModel,
  removeModel,
  storedModels,
  storeModelFile,
  type Transfer,
} from '../../agent/tab-model/store.ts';
import { messageOf, State, useValue } from '../state.ts';
import type { FieldsProps } from './ModelFields.tsx';

// A download goes on when the dialog closes, so its state lives outside the component.
const running = new State<{ readonly name: string; readonly percent: number; cancel(): void } | undefined>(undefined);
const fault = new State('');

/** Says whether the model was stored. */
async function runTransfer(name: string, work: (transfer: Transfer) => Promise<void>): Promise<boolean> {
  const controller = new AbortController();
  const onProgress = (loadedBytes: number, totalBytes: number): void => {
    const percent = Math.min(100, Math.floor((100 * loadedBytes) / totalBytes));
    if (percent !== running.value?.percent) running.set({ name, percent, cancel: () => controller.abort() });
  };
  fault.set('');
  onProgress(0, 1);
  try {
    await work({ signal: controller.signal, onProgress });
    return true;
  } catch (error) {
    if (!controller.signal.aborted) fault.set(`The model was not stored. ${messageOf(error)}`);
    return false;
  } finally {
    running.set(undefined);
  }
}

function describeModel(listed: ListedModel | undefined, isStored: boolean): string | undefined {
  if (isStored) return 'Stored in this browser. It works offline, and nothing leaves the tab.';
  return listed && `${listed.note} It is downloaded once, from Hugging Face.`;
}

interface StorageButtonProps {
  readonly listed: ListedModel | undefined;
  readonly isStored: boolean;
  onRemove(): void;
}

/** Cancels the running transfer, or else removes or downloads the chosen model. */
function StorageButton({ listed, isStored, onRemove }: StorageButtonProps): JSX.Element | null {
  const transfer = useValue(running);
  const button = (label: string, onClick: () => void): JSX.Element => (
    <button type="button" onClick={onClick}>
      {label}
    </button>
  );
  if (transfer) return button('Cancel', transfer.cancel);
  if (isStored) return button('Remove', onRemove);
  if (!listed) return null;
  return button(`Download ${formatSize(listed.bytes)}`, () =>
    runTransfer(listed.file, (one) => downloadModel(listed, one)),
  );
}

export function TabModelFields({ draft, onChange }: FieldsProps): JSX.Element {
  const transfer = useValue(running);
  const faultText = useValue(fault);
  const [stored, setStored] = useState(new Map<string, number>());
  const showFault = (error: unknown): void => fault.set(messageOf(error));
  const refresh = (): Promise<void> => storedModels().then(setStored, showFault);
  useEffect(() => void refresh(), [transfer?.name]);

  const listed = LISTED_MODELS.find(({ file }) => file === draft.model);
  const isStored = stored.has(draft.model);
  const opened = [...stored].filter(([name]) => !LISTED_MODELS.some(({ file }) => file === name));
  const choices = [...LISTED_MODELS, ...opened.map(([file, bytes]) => ({ file, title: file, bytes }))];
  async function open(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (file && (await runTransfer(file.name, (one) => storeModelFile(file, one)))) onChange({ model: file.name });
    input.value = '';
  }

  return (
    <>
      <div class="field-row">
        <label class="field">
          Model to run
          <select
            required
            value={draft.model}
            onChange={({ currentTarget }) => onChange({ model: currentTarget.value })}
          >
            {choices.map(({ file, title, bytes }) => (
              <option key={file} value={file}>
                {title} · {formatSize(bytes)}
                {stored.has(file) && ' · stored'}
              </option>
            ))}
          </select>
        </label>
        <StorageButton
          listed={listed}
          isStored={isStored}
          onRemove={() => removeModel(draft.model).then(refresh, showFault)}
        />
      </div>
      {transfer && <progress max={100} value={transfer.percent} aria-label={`Storing ${transfer.name}`} />}
      {faultText && (
        <small class="error" role="alert">
          {faultText}
        </small>
      )}
      <small role="status">
        {transfer ? `Storing ${transfer.name}: ${transfer.percent}%` : describeModel(listed, isStored)}
      </small>
      <label class="field">
        Or open a GGUF file
        <input
          type="file"
          accept=".gguf"
          disabled={Boolean(transfer)}
          onChange={({ currentTarget }) => open(currentTarget)}
        />
      </label>
    </>
  );
}
