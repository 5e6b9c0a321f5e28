// What passes between the preview pane and the page in it. The page is not trusted.
import type { PlainRequest } from '../common/port-fetch.ts';

/** Files of the sandbox are served under this origin, each by its absolute path. */
export const FILES_ORIGIN = 'http://files.invalid';

export type StorageName = 'localStorage' | 'sessionStorage';
export type StoredItems = Partial<Record<StorageName, Record<string, string>>>;

/** Comes with the port for `fetch`. */
export interface PageStart {
  readonly code: string;
  readonly request: PlainRequest;
  readonly stored: StoredItems;
  readonly cookie: string;
}

export type PageMessage =
  | { readonly type: 'navigate'; readonly request: PlainRequest }
  | { readonly type: 'address'; readonly url: string }
  | { readonly type: 'problem'; readonly text: string }
  | { readonly type: 'cookie'; readonly text: string }
  | { readonly type: 'store'; readonly name: StorageName; readonly items: Record<string, string> };

export type Tell = (message: PageMessage) => void;
