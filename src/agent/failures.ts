import { APICallError, RetryError } from 'ai';
import type { FailureKind } from './events.ts';

/** The model could not be reached, or did not finish. The message is for a person. */
export class ModelFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export const droppedStream = (): ModelFailure =>
  new ModelFailure('dropped', "The model's answer broke off. Send a message to go on.");

export function explainFailure(thrown: unknown, hadStarted: boolean): ModelFailure {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const detail = typeof error === 'object' && error && 'message' in error ? String(error.message) : String(error);
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  if (status === 401 || status === 403)
    return new ModelFailure('auth', `The provider did not accept the API key (${status}): ${detail}`);
  if (status === 429 || status === 529)
    return new ModelFailure(
      'rate-limit',
      `The provider's rate limit was reached (${status}). Wait, then send a message to go on.`,
    );
  if (hadStarted || status === 200) return droppedStream();
  if (status === undefined && /fetch|network|connect|load failed/i.test(detail)) {
    return new ModelFailure(
      'network',
      `The provider could not be reached: ${detail}. Check the address, and that it allows this page (CORS).`,
    );
  }
  return new ModelFailure('model', `The model call failed${status ? ` (${status})` : ''}: ${detail}`);
}
