// Asks a provider which models it has, and what it knows of them.
import type { Settings } from '../common/settings.ts';

export interface ProviderModel {
  readonly id: string;
  readonly contextLength: number | undefined;
  readonly isOnLlamaCpp: boolean;
}

/** An entry of `/models`. Anthropic, OpenRouter, vLLM and llama.cpp each name the context in their own way. */
interface ListedByProvider {
  readonly id: string;
  readonly owned_by?: string;
  readonly max_input_tokens?: number;
  readonly context_length?: number;
  readonly max_model_len?: number;
  readonly meta?: { readonly n_ctx?: number };
  readonly supported_parameters?: readonly string[];
}

export const ANTHROPIC_BROWSER_HEADERS = { 'anthropic-dangerous-direct-browser-access': 'true' };

async function getJson<Body>(
  url: string,
  { provider, key }: Settings,
  timeoutMs: number,
  send: typeof fetch,
): Promise<Body> {
  const bearer: HeadersInit = key ? { authorization: `Bearer ${key}` } : {};
  const anthropic = { ...ANTHROPIC_BROWSER_HEADERS, 'x-api-key': key, 'anthropic-version': '2023-06-01' };
  const headers = provider === 'anthropic' ? anthropic : bearer;
  const response = await send(url, { headers, signal: AbortSignal.timeout(timeoutMs) }).catch(() => {
    throw new Error('The provider could not be reached. Check the address, and that it allows this page (CORS).');
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body) return body;
  throw new Error(`The provider answered ${response.status}: ${body?.error?.message ?? 'this is no API of models.'}`);
}

const baseOf = ({ baseUrl }: Settings): string => baseUrl.replace(/\/+$/, '');

/** Leaves out the models that the provider says cannot call tools. */
export async function listModels(settings: Settings, timeoutMs = 15_000, send = fetch): Promise<ProviderModel[]> {
  const url = `${baseOf(settings)}/models${settings.provider === 'anthropic' ? '?limit=1000' : ''}`;
  const { data } = await getJson<{ data?: ListedByProvider[] | null }>(url, settings, timeoutMs, send);
  return (data ?? [])
    .filter(({ supported_parameters }) => supported_parameters?.includes('tools') ?? true)
    .map((model) => ({
      id: model.id,
      contextLength: model.max_input_tokens ?? model.context_length ?? model.max_model_len ?? model.meta?.n_ctx,
      isOnLlamaCpp: model.owned_by === 'llamacpp',
    }));
}

const PROBE_MS = 3000;

/** What the provider says of the chosen model. A provider that does not say can still be used. */
export async function probeModel(
  settings: Settings,
  send: typeof fetch,
): Promise<{ contextLength?: number; lacksTools?: boolean }> {
  const models = await listModels(settings, PROBE_MS, send).catch(() => []);
  // llama.cpp serves its one model under any name.
  const model = models.find(({ id }) => id === settings.model) ?? models.find(({ isOnLlamaCpp }) => isOnLlamaCpp);
  if (!model?.isOnLlamaCpp) return { contextLength: model?.contextLength };
  type Properties = { chat_template_caps?: { supports_tool_calls?: boolean } };
  const url = `${baseOf(settings).replace(/\/v1$/, '')}/props`;
  const properties = await getJson<Properties>(url, settings, PROBE_MS, send).catch(() => undefined);
  return {
    contextLength: model.contextLength,
    lacksTools: properties?.chat_template_caps?.supports_tool_calls === false,
  };
}
