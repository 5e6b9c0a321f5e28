import type { ProfileName } from 'tabshell/tools';
import { LISTED_MODELS } from '../agent/tab-model/catalog.ts';

export type ProviderName = 'scripted' | 'tab' | 'anthropic' | 'openrouter' | 'ollama' | 'lmstudio' | 'compatible';

interface Provider {
  readonly label: string;
  readonly baseUrl: string;
  /** Empty where the models are whatever the person has installed. */
  readonly model: string;
  /** The context to assume where the provider reports none. */
  readonly contextLength: number;
  readonly needsKey?: boolean;
}

export const PROVIDERS: Record<ProviderName, Provider> = {
  scripted: { label: 'None (scripted demos)', baseUrl: '', model: '', contextLength: 128_000 },
  tab: { label: 'In this tab', baseUrl: '', model: LISTED_MODELS[0].file, contextLength: 4096 },
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    model: 'claude-sonnet-5-5',
    contextLength: 200_000,
    needsKey: true,
  },
  openrouter: {
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    // OpenRouter points this name at the newest Sonnet, so it is never retired.
    model: '~anthropic/claude-sonnet-latest',
    contextLength: 128_000,
    needsKey: true,
  },
  // Ollama cuts a longer prompt short and reports no overflow, so these two start from their servers' default.
  ollama: { label: 'Ollama', baseUrl: 'http://localhost:11434/v1', model: '', contextLength: 4096 },
  lmstudio: { label: 'LM Studio', baseUrl: 'http://localhost:1234/v1', model: '', contextLength: 4096 },
  compatible: {
    label: 'Other OpenAI-compatible',
    baseUrl: 'https://api.openai.com/v1',
    model: '',
    contextLength: 128_000,
  },
};

export type Theme = 'auto' | 'light' | 'dark';

export interface Settings {
  readonly provider: ProviderName;
  readonly baseUrl: string;
  readonly model: string;
  readonly key: string;
  readonly remembersKey: boolean;
  /** A key was given. This is stored even when the key is not. */
  readonly usesKey: boolean;
  /** In tokens. With 0 it is asked from the provider. */
  readonly contextLength: number;
  readonly profile: ProfileName;
  readonly recovery: boolean;
  readonly approval: boolean;
  /** Allowed URL prefixes. */
  readonly network: readonly string[];
  readonly allowsPypi: boolean;
  readonly allowsNpm: boolean;
  /** git needs POST, even to clone. */
  readonly allowsPost: boolean;
  /** Where git's requests go, for hosts that do not allow CORS. Empty for none. */
  readonly corsProxy: string;
  /** The page may ask whether to use WebContainer. The person's answer turns this off. */
  readonly webContainer: boolean;
  /** The person has agreed that WebContainer gets the files. Until then `node` runs locally. */
  readonly webContainerAgreed: boolean;
  readonly theme: Theme;
}

export const DEFAULT_SETTINGS: Settings = {
  provider: 'scripted',
  baseUrl: '',
  model: '',
  key: '',
  remembersKey: false,
  usesKey: false,
  contextLength: 0,
  profile: 'persistent',
  recovery: false,
  approval: false,
  network: [],
  allowsPypi: false,
  allowsNpm: false,
  allowsPost: false,
  corsProxy: '',
  webContainer: true,
  webContainerAgreed: false,
  theme: 'auto',
};

/** These change only together, so that a key never ends up with another tab's provider. */
const CONNECTION: readonly (keyof Settings)[] = [
  'provider',
  'baseUrl',
  'model',
  'key',
  'remembersKey',
  'usesKey',
  'contextLength',
];

/** The settings of `after` that differ from `before`. Applying only these spares what was changed elsewhere meanwhile. */
export function changedSettings(before: Settings, after: Settings): Partial<Settings> {
  const names = (Object.keys(after) as (keyof Settings)[]).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  if (names.some((name) => CONNECTION.includes(name))) names.push(...CONNECTION);
  return Object.fromEntries(names.map((name) => [name, after[name]]));
}

export const isScripted = ({ provider }: Settings): boolean => provider === 'scripted';

export const KEY_FORGOTTEN = 'The API key was not remembered, so it was forgotten when the page was loaded again.';

export const isKeyForgotten = ({ key, usesKey }: Settings): boolean => usesKey && key === '';

export const lacksKey = (settings: Settings): boolean =>
  settings.key === '' && (settings.usesKey || PROVIDERS[settings.provider].needsKey === true);

export function baseUrlFault(baseUrl: string): string | undefined {
  if (!/^https?:\/\/[^/]/i.test(baseUrl) || !URL.canParse(baseUrl))
    return 'The base URL must start with https:// or http://, followed by a host.';
  const endpoint = /\/(chat\/completions|messages)\/?$/.exec(baseUrl)?.[0];
  return endpoint && `The base URL must end before ${endpoint}.`;
}

/** Finds what copying tends to add: spaces, quotes and invisible characters. */
export function keyFault(key: string): string | undefined {
  const stray = /[^!-~]|["'`]/u.exec(key);
  if (!stray) return undefined;
  const code = stray[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return `The API key has a stray character at position ${stray.index + 1}: “${stray[0]}” (U+${code}).`;
}

/** Why no request can be made with these settings, if none can. */
export function connectionFault(settings: Settings): string | undefined {
  if (settings.provider === 'tab') return undefined;
  if (isKeyForgotten(settings)) return KEY_FORGOTTEN;
  if (lacksKey(settings)) return `${PROVIDERS[settings.provider].label} needs an API key, and this page has none.`;
  return baseUrlFault(settings.baseUrl) ?? keyFault(settings.key);
}
