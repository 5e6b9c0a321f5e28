import { FETCH_SERVICE } from '../host.ts';
import type { Kernel } from '../kernel.ts';
import { type HttpRequest, type HttpResponse, requestOver } from './messages.ts';
import { checkAllowed } from './rules.ts';

/**
 * Asks the host to make a request, if `network` allows it. The host adds the secret headers, so the engine never sees
 * them.
 */
export async function askOutside(kernel: Kernel, request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  checkAllowed(kernel.network, new URL(request.url), request.method, new Headers(request.headers));
  const { port, close } = await kernel.host.connect(FETCH_SERVICE);
  if (signal.aborted) close();
  signal.addEventListener('abort', close);
  return requestOver(port, request, signal);
}
