// Turns what a provider or the SDK throws into a kind and a message that keeps the provider's own words.
import { APICallError } from 'ai';
import type { FailureKind } from './events.ts';

const SUMMARIES: Record<FailureKind, string> = {
  auth: 'The provider did not accept the API key',
  forbidden: 'The provider does not allow this request',
  quota: "The account's credit or quota is spent",
  'rate-limit': "The provider's rate limit was reached",
  overloaded: 'The provider is overloaded',
  network: 'The provider could not be reached. Check the address, and that it allows this page (CORS)',
  timeout: 'The model did not answer in time',
  dropped: "The model's answer broke off",
  context: "The request does not fit in the model's context",
  'cut-off': "The answer was cut off at the model's limit of tokens",
  filtered: "The provider's content filter stopped the answer",
  refused: 'The model refused to answer',
  empty: 'The model gave an empty answer',
  model: 'The model call failed',
};

const DETAIL_KEPT = 600;

interface FailureDetails {
  readonly status?: number;
  /** How long the provider asked us to wait. */
  readonly retryAfterMs?: number;
  /** The size of the context, where the error states it. */
  readonly contextLength?: number;
}

/** The model could not be reached, or did not finish. The message is for a person. */
export class ModelFailure extends Error {
  readonly kind: FailureKind;
  readonly details: FailureDetails;

  constructor(kind: FailureKind, detail = '', details: FailureDetails = {}) {
    const status = details.status ? ` (${details.status})` : '';
    const message = `${SUMMARIES[kind]}${status}${detail && `: ${detail.slice(0, DETAIL_KEPT)}`}`;
    super(/[.!?]$/.test(message) ? message : `${message}.`);
    this.kind = kind;
    this.details = details;
  }

  /** Whether the same request may succeed a little later. */
  get isTransient(): boolean {
    const { status = 0 } = this.details;
    if (this.kind === 'model') return status === 408 || status === 409 || status >= 500;
    return ['rate-limit', 'overloaded', 'network', 'dropped'].includes(this.kind);
  }

  /** Whether an image may be the cause. Providers word that refusal in many ways, so any lasting error counts. */
  get mayBeAboutImages(): boolean {
    return this.kind === 'model' && (!this.isTransient || /image|multimodal/i.test(this.message));
  }

  /** Whether Claude has rejected a thinking block, because what came before the block has changed. */
  get isAboutThinking(): boolean {
    return /bound to a different conversation|invalid `?signature`? in `?thinking/i.test(this.message);
  }
}

/** The fields that providers put in an error. OpenRouter keeps the upstream error in `metadata`. */
interface ErrorBody {
  readonly error?: ErrorBody | string;
  readonly data?: ErrorBody;
  readonly message?: string;
  readonly type?: string;
  readonly code?: string | number;
  readonly statusCode?: number;
  readonly n_ctx?: number;
  readonly metadata?: { readonly raw?: unknown; readonly provider_name?: string; readonly reasons?: string[] };
}

/** The innermost error in a response's text or in a thrown value. */
function bodyOf(source: unknown): ErrorBody {
  if (typeof source === 'string') {
    try {
      return bodyOf(JSON.parse(source));
    } catch {
      return { message: source.replace(/\s+/g, ' ').trim() };
    }
  }
  const body: ErrorBody = Object(Array.isArray(source) ? source[0] : source);
  const inner = body.error ?? body.data;
  return inner ? { statusCode: body.statusCode, message: body.message, ...bodyOf(inner) } : body;
}

function wordsOf({ message, metadata }: ErrorBody): string {
  const upstream = metadata?.raw ? wordsOf(bodyOf(metadata.raw)) : metadata?.reasons?.join(', ');
  return [message, upstream && `${metadata?.provider_name ?? 'Upstream'}: ${upstream}`].filter(Boolean).join(' · ');
}

const SPENT_QUOTA = /insufficient_quota|billing_error|credit balance|key limit exceeded|(?:spend|API usage) limit/i;
const OVERFLOW =
  /context[ _](?:length|size|window|limit)|(?:prompt|input) is too long|exceeds the maximum number of tokens|context the overflows/i;
const STATED_CONTEXT =
  /(?:context (?:length|size|window)(?: is| of| of only)? \(?|tokens allowed \(|\d tokens > )(\d{3,})/i;
const BAD_KEY = /authentication_error|(?:invalid|incorrect)[ _](?:x-)?api[ _-]key|api key not valid/i;

function kindOf(status: number | undefined, text: string): FailureKind | undefined {
  if (status === 402 || SPENT_QUOTA.test(text)) return 'quota';
  if (status === 401 || BAD_KEY.test(text)) return 'auth';
  if (status === 403) return /moderation|flagged/i.test(text) ? 'filtered' : 'forbidden';
  if (status === 429 || /rate_limit/.test(text)) return 'rate-limit';
  if (status === 413 || OVERFLOW.test(text)) return 'context';
  if (status === 503 || status === 529 || /overloaded/i.test(text)) return 'overloaded';
  return /content_filter|content_policy/.test(text) ? 'filtered' : undefined;
}

function retryAfterMsOf(headers: Record<string, string> = {}): number | undefined {
  const after = headers['retry-after'];
  return [Number(headers['retry-after-ms']), Number(after) * 1000, Date.parse(after) - Date.now()].find(
    (ms) => ms >= 0,
  );
}

export function explainFailure(error: unknown, hadStarted: boolean): ModelFailure {
  if (error instanceof ModelFailure) return error;
  const call = APICallError.isInstance(error) ? error : undefined;
  const body = bodyOf(call ? call.responseBody || { message: call.message } : error);
  const detail = wordsOf(body) || call?.responseBody || '';
  const status = [call?.statusCode, body.statusCode, Number(body.code)].find((code = 0) => code >= 400 && code < 600);
  const kind = kindOf(status, `${body.type} ${body.code} ${detail}`);
  if (!kind && !status) {
    if (hadStarted || call?.statusCode === 200) return new ModelFailure('dropped', detail);
    if (/fetch|network|connect|load failed/i.test(detail)) return new ModelFailure('network', detail);
  }
  return new ModelFailure(kind ?? 'model', detail, {
    status,
    retryAfterMs: retryAfterMsOf(call?.responseHeaders),
    contextLength: body.n_ctx ?? (Number(STATED_CONTEXT.exec(detail)?.[1]) || undefined),
  });
}
