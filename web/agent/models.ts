import { type AgentOptions, withPromptedTools } from 'tabshell/agent';
import { connectionFault, PROVIDERS, type Settings } from '../common/settings.ts';
import type { ModelStatus } from './model-status.ts';
import { ANTHROPIC_BROWSER_HEADERS, probeModel } from './provider-models.ts';

/** A model with no more context than this gets brief instructions, one tool and no plan. */
const SMALL_CONTEXT = 8192;
/** A model on the person's own machine may say nothing for minutes while it loads, and reads the prompt. */
const LOCAL_SILENCE_SECONDS = 600;

/** Firefox and Safari name `user-agent` in the preflight, which some servers refuse. */
const withoutUserAgent =
  (send: typeof fetch): typeof fetch =>
  (input, init) => {
    const headers = new Headers(init?.headers);
    headers.delete('user-agent');
    return send(input, { ...init, headers });
  };

async function createServedModel(
  { provider, baseUrl: baseURL, key, model }: Settings,
  send: typeof fetch,
  lacksTools = false,
): Promise<AgentOptions['model']> {
  const connection = { baseURL, apiKey: key || undefined, fetch: withoutUserAgent(send) };
  if (provider === 'anthropic')
    return (await import('@ai-sdk/anthropic')).createAnthropic({ ...connection, headers: ANTHROPIC_BROWSER_HEADERS })(
      model,
    );
  if (provider === 'openrouter')
    return (await import('@openrouter/ai-sdk-provider')).createOpenRouter({ ...connection, compatibility: 'strict' })(
      model,
    );
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const served = createOpenAICompatible({
    name: provider,
    ...connection,
    includeUsage: true,
    supportsStructuredOutputs: true,
  })(model);
  return lacksTools ? withPromptedTools(served) : served;
}

let tabEngine: typeof import('./tab-model/engine.ts') | undefined;

/** The agent's options that depend on the chosen model. */
export async function modelOptionsOf(
  settings: Settings,
  status: ModelStatus,
  send = fetch,
): Promise<Omit<AgentOptions, 'sandbox'>> {
  const fault = connectionFault(settings);
  if (fault) throw new Error(`${fault} Open Settings to mend it.`);
  const isInTab = settings.provider === 'tab';
  const probed = isInTab ? {} : await probeModel(settings, send);
  const contextLength = settings.contextLength || probed.contextLength || PROVIDERS[settings.provider].contextLength;
  const brief = isInTab || contextLength <= SMALL_CONTEXT;
  const isLocal = isInTab || /^(localhost|127\.0\.0\.1|\[::1\])$/.test(new URL(settings.baseUrl).hostname);
  let model: AgentOptions['model'];
  if (isInTab) {
    tabEngine = await import('./tab-model/engine.ts');
    model = await tabEngine.createTabModel(settings.model, contextLength, (text) => status.report(text));
  } else {
    tabEngine?.unload();
    model = await createServedModel(settings, send, probed.lacksTools);
  }
  return {
    model,
    contextLength,
    brief,
    maxLoops: brief ? 10 : 'auto',
    maxSilenceSeconds: isLocal ? LOCAL_SILENCE_SECONDS : undefined,
  };
}
