import type { Kernel } from '../kernel.ts';
import type { HttpRequest, HttpResponse } from './messages.ts';
import { NetworkError } from './rules.ts';

export interface RequestReport {
  readonly url: string;
  readonly method: string;
  /** The `network` option did not allow it, so nothing was sent. */
  readonly refused: boolean;
  readonly status?: number;
  readonly error?: string;
  /** The time until the response's status arrived. */
  readonly durationMs: number;
}

export const reportRequest = (kernel: Kernel, report: RequestReport): void => kernel.host.emit('request', report);

/** Makes a request, and tells the host's listeners how it went. */
export async function reported(
  kernel: Kernel,
  { url, method }: HttpRequest,
  send: () => Promise<HttpResponse>,
): Promise<HttpResponse> {
  const startedAt = performance.now();
  const report = (outcome: Pick<RequestReport, 'refused' | 'status' | 'error'>): void =>
    reportRequest(kernel, { url, method, ...outcome, durationMs: performance.now() - startedAt });
  try {
    const response = await send();
    report({ refused: false, status: response.status });
    return response;
  } catch (error) {
    const refused = error instanceof NetworkError && (error.fault === 'off' || error.fault === 'refused');
    report({ refused, error: (error as Error).message });
    throw error;
  }
}
