import type { AgentOptions } from 'tabshell/agent';
import type { Settings } from '../common/settings.ts';

/** Firefox and Safari name `user-agent` in the preflight, which some servers refuse. */
const fetchWithoutUserAgent: typeof fetch = (input, init) => {
  const headers = new Headers(init?.headers);
  headers.delete('user-agent');
  return fetch(input, { ...init, headers });
};

export async function createModel({
  provider,
  baseUrl: baseURL,
  key,
  model,
}: Settings): Promise<AgentOptions['model']> {
  const connection = { baseURL, apiKey: key || undefined, fetch: fetchWithoutUserAgent };
  if (provider !== 'anthropic')
    return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: provider, ...connection })(model);
  const headers = { 'anthropic-dangerous-direct-browser-access': 'true' };
  return (await import('@ai-sdk/anthropic')).createAnthropic({ ...connection, headers })(model);
}
