// From the settings to the sandbox's `network` option.
import type { NetworkOptions } from 'tabshell';
import type { Settings } from './settings.ts';

export const REGISTRIES = [
  {
    setting: 'allowsPypi',
    title: 'PyPI',
    client: 'pip',
    prefixes: ['https://pypi.org/', 'https://files.pythonhosted.org/'],
  },
  { setting: 'allowsNpm', title: 'npm', client: 'npm', prefixes: ['https://registry.npmjs.org/'] },
] as const;

/** The end of a URL that git asks a remote for. */
export const GIT_ENDPOINT = /\/(info\/refs\?service=)?git-(upload|receive)-pack$/;

export const isHttpUrl = (text: string): boolean => /^https?:\/\//.test(text) && URL.canParse(text);

export const allowedPrefixes = (settings: Settings): string[] => [
  ...settings.network,
  ...REGISTRIES.flatMap(({ setting, prefixes }) => (settings[setting] ? prefixes : [])),
];

/** A proxy takes the URL as a query, or else as its path and without the scheme. */
function throughProxy(proxy: string, url: string): string {
  if (/[?=]$/.test(proxy)) return proxy + encodeURIComponent(url);
  return `${proxy.replace(/\/$/, '')}/${url.replace(/^https?:\/\//, '')}`;
}

export function networkOf(settings: Settings): NetworkOptions | undefined {
  const { allowsPost, corsProxy } = settings;
  const allow = allowedPrefixes(settings);
  if (allow.length === 0) return undefined;
  return {
    allow,
    methods: allowsPost ? ['GET', 'HEAD', 'POST'] : ['GET', 'HEAD'],
    fetch: (url, init) => fetch(corsProxy && GIT_ENDPOINT.test(url) ? throughProxy(corsProxy, url) : url, init),
  };
}
