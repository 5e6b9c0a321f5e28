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
  theme: 'auto',
};

const STORAGE_KEY = 'tabshell:settings';

export function loadSettings(): Settings {
  try {
    return { ...DEFAULT_SETTINGS, ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '{}') };
  } catch {
    return DEFAULT_SETTINGS;
  }
}

export function saveSettings(settings: Settings): void {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...settings, key: settings.remembersKey ? settings.key : '' }));
  } catch {
    // The page already says so where storage is blocked or full.
  }
}

export const isScripted = ({ provider, key }: Settings): boolean =>
  provider === 'scripted' || (PROVIDERS[provider].needsKey === true && key === '');
