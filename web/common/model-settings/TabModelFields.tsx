import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatSize, LISTED_MODELS } from '../../agent/tab-model/catalog.ts';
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

export function TabModelFields({ draft, onChange }: FieldsProps): JSX.Element {
  const transfer = useValue(running);
  const faultText = useValue(fault);
  const [stored, setStored] = useState(new Map<string, number>());
  const showFault = (error: unknown): void => fault.set(messageOf(error));
  const refresh = (): Promise<void> => storedModels().then(setStored, showFault);
  useEffect(() => void refresh(), [transfer?.name]);

  const listed = LISTED_MODELS.find(({ file }) => file === draft.model);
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
        {transfer ? (
          <button type="button" onClick={transfer.cancel}>
            Cancel
          </button>
        ) : stored.has(draft.model) ? (
          <button type="button" onClick={() => removeModel(draft.model).then(refresh, showFault)}>
            Remove
          </button>
        ) : (
          listed && (
            <button type="button" onClick={() => runTransfer(listed.file, (one) => downloadModel(listed, one))}>
              Download {formatSize(listed.bytes)}
            </button>
          )
        )}
      </div>
      {transfer && <progress max={100} value={transfer.percent} aria-label={`Storing ${transfer.name}`} />}
      {faultText && (
        <small class="error" role="alert">
          {faultText}
        </small>
      )}
      <small role="status">
        {transfer
          ? `Storing ${transfer.name}: ${transfer.percent}%`
          : stored.has(draft.model)
            ? 'Stored in this browser. It works offline, and nothing leaves the tab.'
            : listed && `${listed.note} It is downloaded once, from Hugging Face.`}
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
