import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatSize } from '../agent/tab-model/catalog.ts';
import { useValue } from '../common/state.ts';
import type { OfflineCopy } from './offline-copy.ts';
import { GUEST_TITLES, type OfflineReport } from './protocol.ts';

function SavedGuests({ copy, report }: { copy: OfflineCopy; report: OfflineReport }): JSX.Element {
  const isSaving = useValue(copy.pending) > 0;
  const missing = report.runtimes.filter(({ isSaved }) => !isSaved);
  const size = formatSize(missing.reduce((sum, { bytes }) => sum + bytes, 0));
  return (
    <>
      <ul class="saved-list" aria-label="Saved for offline use">
        <li class="saved">The site and its commands: saved</li>
        {report.runtimes.map(({ name, isSaved }) => (
          <li key={name} class={isSaved ? 'saved' : 'muted'}>
            {GUEST_TITLES[name]}: {isSaved ? 'saved' : 'not saved'}
          </li>
        ))}
      </ul>
      {missing.length > 0 && (
        <button type="button" disabled={isSaving} onClick={() => copy.save(missing.map(({ name }) => name))}>
          {isSaving ? 'Saving…' : `Save the rest for offline use (${size})`}
        </button>
      )}
      {report.problem && (
        <small class="error" role="alert">
          Saving failed: {report.problem}
        </small>
      )}
    </>
  );
}

export function OfflineFields({ copy }: { copy: OfflineCopy }): JSX.Element {
  const status = useValue(copy.status);
  useEffect(() => void copy.refresh(), [copy]);
  return (
    <fieldset>
      <legend>Offline</legend>
      {typeof status === 'string' ? <small>{status}</small> : <SavedGuests copy={copy} report={status} />}
      {import.meta.env.PROD && (
        <small>
          Or download tabshell as one HTML file:{' '}
          <a href="tabshell-offline-full.html" download>
            with python3 and sqlite3
          </a>
          , or{' '}
          <a href="tabshell-offline.html" download>
            a small one without them
          </a>
          .
        </small>
      )}
    </fieldset>
  );
}
