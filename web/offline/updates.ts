import type { Notice, Workspace } from '../common/workspace.ts';

/** The URL of the script that this page runs, which stands for its build. */
export const entryUrl = (): string => document.querySelector<HTMLScriptElement>('script[type=module]')?.src ?? '';

async function isOutdated(): Promise<boolean> {
  const page = await (await fetch('./', { cache: 'no-store' })).text();
  return page.includes('data-face=') && !page.includes(entryUrl().replace(/^.*\//, ''));
}

/**
 * Shows a notice, once, if something fails to load because the site has been deployed anew. It never reloads the page
 * by itself. Gives the function that looks for a new build.
 */
export function watchForUpdates(workspace: Workspace, notice: Notice): () => Promise<void> {
  let hasTold = false;
  const check = async (): Promise<void> => {
    // Without a network there is no update to tell of.
    if (!(await isOutdated().catch(() => false)) || hasTold) return;
    hasTold = true;
    workspace.notify(notice);
  };
  workspace.sandbox.on('runtime', ({ state }) => state === 'failed' && check());
  addEventListener('vite:preloadError', check);
  return check;
}
