import type { ProfileName } from 'tabshell/tools';

export type ProviderName = 'scripted' | 'anthropic' | 'openrouter' | 'ollama' | 'lmstudio' | 'compatible';

export const PROVIDERS: Record<ProviderName, { label: string; baseUrl: string; model: string; needsKey?: boolean }> = {
  scripted: { label: 'None (scripted demos)', baseUrl: '', model: '' },
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    model: 'claude-sonnet-4-6',
    needsKey: true,
  },
  openrouter: {
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    model: 'anthropic/claude-sonnet-4.5',
    needsKey: true,
  },
  ollama: { label: 'Ollama', baseUrl: 'http://localhost:11434/v1', model: 'qwen3' },
  lmstudio: { label: 'LM Studio', baseUrl: 'http://localhost:1234/v1', model: '' },
  compatible: { label: 'Other OpenAI-compatible', baseUrl: 'https://api.openai.com/v1', model: '' },
};

export type Theme = 'auto' | 'light' | 'dark';

export interface Settings {
  readonly provider: ProviderName;
  readonly baseUrl: string;
  readonly model: string;
  readonly key: string;
  readonly remembersKey: boolean;
  readonly profile: ProfileName;
  readonly recovery: boolean;
  readonly approval: boolean;
  /** Allowed URL prefixes. */
  readonly network: readonly string[];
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
  profile: 'persistent',
  recovery: false,
  approval: false,
  network: [],
  webContainer: true,
  webContainerAgreed: false,
  theme: 'auto',
};

/** These change only together, so that a key never ends up with another tab's provider. */
const CONNECTION: readonly (keyof Settings)[] = ['provider', 'baseUrl', 'model', 'key', 'remembersKey'];

/** The settings of `after` that differ from `before`. Applying only these spares what was changed elsewhere meanwhile. */
export function changedSettings(before: Settings, after: Settings): Partial<Settings> {
  const names = (Object.keys(after) as (keyof Settings)[]).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  if (names.some((name) => CONNECTION.includes(name))) names.push(...CONNECTION);
  return Object.fromEntries(names.map((name) => [name, after[name]]));
}

export const isScripted = ({ provider, key }: Settings): boolean =>
  provider === 'scripted' || (PROVIDERS[provider].needsKey === true && key === '');
