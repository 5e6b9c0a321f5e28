import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../common/state.ts';

/** The service worker answers from the cache of this name. */
const CACHE = 'tabshell-runtimes';

async function saveRuntimes(onProgress: (text: string) => void): Promise<void> {
  const files: string[] = await (await fetch('runtimes.json')).json();
  const cache = await caches.open(CACHE);
  for (const [index, file] of files.entries()) {
    onProgress(`Saving file ${index + 1} of ${files.length}…`);
    if (!(await cache.match(file))) await cache.add(file);
  }
  onProgress('Saved: python3, sqlite3 and node now work offline.');
}

export function OfflineRuntimes(): JSX.Element {
  const [status, setStatus] = useState('Everything else works offline after one visit.');
  return (
    <div class="field">
      <button
        type="button"
        onClick={() =>
          saveRuntimes(setStatus).catch((error) => setStatus(`They could not be saved: ${messageOf(error)}`))
        }
      >
        Save python3, sqlite3 and node for offline use
      </button>
      <small role="status">{status}</small>
    </div>
  );
}
