// Boots WebContainer. Its client does not check that the page can run it and has no time-out, so this adds both.
import type { WebContainer } from '@webcontainer/api';

export async function bootClient(): Promise<WebContainer> {
  const client = await import('@webcontainer/api').catch((error: Error) => {
    throw new Error(`its client did not load (${error.message})`);
  });
  return client.WebContainer.boot({ workdirName: 'sandbox' });
}

function checkPage(): void {
  if (typeof document === 'undefined') throw new Error('it runs only on a web page');
  if (!crossOriginIsolated) throw new Error('this page is not cross-origin isolated');
  if (!navigator.onLine) throw new Error('the browser is offline');
}

const isClientFrame = ({ src }: HTMLIFrameElement): boolean => src.includes('/headless?');

/** The deadline has passed. The boot goes on, and may still succeed. */
export class LateBoot extends Error {}

/** Rejects with a cause that can be shown as it is. */
export async function bootWithin<Booted>(timeoutMs: number, boot: () => Promise<Booted>): Promise<Booted> {
  checkPage();
  const watching = new AbortController();
  const { signal } = watching;
  const frame = (): HTMLIFrameElement | undefined => [...document.querySelectorAll('iframe')].find(isClientFrame);
  let answered = false;
  const onMessage = ({ source }: MessageEvent): void => {
    if (source === frame()?.contentWindow) answered = true;
  };
  window.addEventListener('message', onMessage, { signal });
  const failure = new Promise<never>((_resolve, reject) => {
    const timer = setTimeout(() => {
      const what =
        frame() && !answered ? 'its frame is blocked or unreachable, and did not answer' : 'it did not start';
      reject(new LateBoot(`${what} within ${timeoutMs / 1000} s`));
    }, timeoutMs);
    signal.addEventListener('abort', () => clearTimeout(timer));
    const onViolation = ({ effectiveDirective, disposition, blockedURI }: SecurityPolicyViolationEvent): void => {
      if (effectiveDirective !== 'frame-src' || disposition !== 'enforce' || !frame()?.src.startsWith(blockedURI))
        return;
      reject(new Error("this page's Content-Security-Policy blocks its frame"));
    };
    document.addEventListener('securitypolicyviolation', onViolation, { signal });
  });
  try {
    return await Promise.race([boot(), failure]);
  } finally {
    watching.abort();
  }
}
