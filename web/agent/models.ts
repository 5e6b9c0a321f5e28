import type { AgentOptions } from 'tabshell/agent';
import type { Settings } from '../common/settings.ts';
import type { ModelStatus } from './model-status.ts';

/** Firefox and Safari name `user-agent` in the preflight, which some servers refuse. */
const fetchWithoutUserAgent: typeof fetch = (input, init) => {
  const headers = new Headers(init?.headers);
  headers.delete('user-agent');
  return fetch(input, { ...init, headers });
};

async function createModel({ provider, baseUrl: baseURL, key, model }: Settings): Promise<AgentOptions['model']> {
  const connection = { baseURL, apiKey: key || undefined, fetch: fetchWithoutUserAgent };
  if (provider !== 'anthropic')
    return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: provider, ...connection })(model);
  const headers = { 'anthropic-dangerous-direct-browser-access': 'true' };
  return (await import('@ai-sdk/anthropic')).createAnthropic({ ...connection, headers })(model);
}

/** The agent's options that depend on the chosen model. */
export async function modelOptionsOf(settings: Settings, _status: ModelStatus): Promise<Omit<AgentOptions, 'sandbox'>> {
  return { model: await createModel(settings), maxLoops: 'auto' };
}
