import { changedSettings, DEFAULT_SETTINGS, type Settings } from '../common/settings.ts';
import type { State } from '../common/state.ts';

const SITE_ITEM = 'tabshell:settings';
/** The offline file may be opened from the site's own origin, where it must not touch the site's settings and key. */
const OFFLINE_ITEM = 'tabshell:offline-settings';
/** All files on a disk share one storage, so the offline file keeps no key. It has no WebContainer either. */
const OFFLINE_OVERRIDES = { key: '', remembersKey: false, webContainer: false, webContainerAgreed: false };

/** The playground's settings in localStorage, which all its tabs share. A new field of `Settings` needs nothing here. */
export class SettingsStore {
  readonly #item: string;
  readonly #overrides: Partial<Settings>;

  constructor(isOneFile: boolean) {
    this.#item = isOneFile ? OFFLINE_ITEM : SITE_ITEM;
    this.#overrides = isOneFile ? OFFLINE_OVERRIDES : {};
  }

  load(): Settings {
    try {
      const stored = localStorage.getItem(this.#item) ?? localStorage.getItem(SITE_ITEM) ?? '{}';
      return { ...DEFAULT_SETTINGS, ...JSON.parse(stored), ...this.#overrides };
    } catch {
      return { ...DEFAULT_SETTINGS, ...this.#overrides };
    }
  }

  /** Stores each change of `settings`, and takes in those of other tabs. */
  keepInStep(settings: State<Settings>): void {
    let known = settings.value;
    settings.watch((current) => {
      const changes = changedSettings(known, current);
      known = current;
      if (Object.keys(changes).length > 0) this.#save(changes);
    });
    addEventListener('storage', ({ key: item }) => {
      if (item !== this.#item) return;
      const stored = this.load();
      // A key that is only in this tab's memory stays for as long as it would go to the same server.
      const keepsKey = stored.key === '' && stored.provider === known.provider && stored.baseUrl === known.baseUrl;
      known = keepsKey ? { ...stored, key: known.key } : stored;
      settings.set(known);
    });
  }

  #save(changes: Partial<Settings>): void {
    const settings = { ...this.load(), ...changes, ...this.#overrides };
    try {
      localStorage.setItem(this.#item, JSON.stringify({ ...settings, key: settings.remembersKey ? settings.key : '' }));
    } catch {
      // The page already says so where storage is blocked or full.
    }
  }
}
