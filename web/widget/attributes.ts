// Reads a widget's attributes, and names the one that is wrong.
import { LISTED_MODELS } from '../agent/tab-model/catalog.ts';
import { isHttpUrl } from '../common/network.ts';
import {
  baseUrlFault,
  DEFAULT_SETTINGS,
  PROVIDERS,
  type ProviderName,
  type Settings,
  type Theme,
} from '../common/settings.ts';
import type { WidgetConfig } from './protocol.ts';

const SERVED_PROVIDERS: readonly ProviderName[] = ['compatible', 'anthropic', 'openrouter'];
/** The providers' libraries want a key. The host's endpoint or `fetch` puts the real one in its place. */
const PLACEHOLDER_KEY = 'none';

function refuse(attribute: keyof WidgetConfig, problem: string): never {
  throw new Error(`tab-shell: the ${attribute} attribute ${problem}`);
}

export const themeOf = (name: string | null | undefined): Theme =>
  name === 'light' || name === 'dark' ? name : 'auto';

export function filesOf({ files = '{}' }: WidgetConfig): Record<string, string> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(files);
  } catch (error) {
    refuse('files', `is not JSON: ${error}`);
  }
  if (typeof parsed !== 'object' || !parsed || Array.isArray(parsed))
    refuse('files', 'must be an object of texts by path');
  for (const [path, text] of Object.entries(parsed))
    if (typeof text !== 'string') refuse('files', `has no text for ${path}`);
  return parsed as Record<string, string>;
}

function modelOf({ provider: named, endpoint, model }: WidgetConfig, hasFetch: boolean): Partial<Settings> {
  if (named === 'tab') {
    const files = LISTED_MODELS.map(({ file }) => file);
    if (model && !files.includes(model)) refuse('model', `must be one of ${files.join(', ')}`);
    return { provider: 'tab', model: model || files[0] };
  }
  const provider = SERVED_PROVIDERS.find((name) => name === (named ?? 'compatible'));
  if (!provider) refuse('provider', `must be one of ${SERVED_PROVIDERS.join(', ')}, tab`);
  if (!hasFetch) return named || model ? refuse('endpoint', 'or the fetch property must say where the model is') : {};
  const usual = PROVIDERS[provider];
  const fault = endpoint && baseUrlFault(endpoint);
  if (fault) refuse('endpoint', `is wrong. ${fault}`);
  return {
    provider,
    baseUrl: endpoint || usual.baseUrl,
    model: model || usual.model || refuse('model', 'must name the model'),
    key: usual.needsKey ? PLACEHOLDER_KEY : '',
  };
}

export function settingsOf(config: WidgetConfig, hasFetch: boolean): Settings {
  const network = config.network?.split(/\s+/).filter(Boolean) ?? [];
  for (const prefix of network)
    if (!isHttpUrl(prefix)) refuse('network', `has ${prefix}, which is not an http or https URL`);
  if (!/^\d*$/.test(config.context ?? '')) refuse('context', 'must be a number of tokens');
  if (config.task && config.mode !== 'agent') refuse('task', 'needs mode="agent"');
  return {
    ...DEFAULT_SETTINGS,
    ...modelOf(config, hasFetch),
    contextLength: Number(config.context ?? 0),
    network,
    theme: themeOf(config.theme),
    webContainer: false,
  };
}
