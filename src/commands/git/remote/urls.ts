// The addresses of remotes, as the configuration gives and rewrites them.
import type { Repository } from '../repository.ts';

export const withoutPassword = (url: string): string => url.replace(/\/\/[^/]*@/, '//');

/** Applies the longest `url.BASE.insteadOf`, or the like, that the address starts with. */
function rewritten({ config }: Repository, url: string, kind: string): string | undefined {
  const rules = config.settings.filter(
    ({ key, value }) => key.startsWith('url.') && key.endsWith(`.${kind}`) && value && url.startsWith(value),
  );
  const [rule] = rules.sort((a, b) => (b.value?.length ?? 0) - (a.value?.length ?? 0));
  return rule && rule.key.slice('url.'.length, -kind.length - 1) + url.slice(rule.value?.length);
}

export const expandUrl = (repo: Repository, url: string): string => rewritten(repo, url, 'insteadof') ?? url;

export function urlsOf(repo: Repository, remote: string, toPush = false): string[] {
  const [urls, pushUrls] = ['url', 'pushurl'].map((key) => repo.config.all(`remote.${remote}.${key}`));
  if (toPush && pushUrls.length > 0) return pushUrls.map((url) => expandUrl(repo, url));
  return (urls.length > 0 ? urls : [remote]).map(
    (url) => (toPush && rewritten(repo, url, 'pushinsteadof')) || expandUrl(repo, url),
  );
}

export const urlOf = (repo: Repository, remote: string): string => urlsOf(repo, remote)[0];
export const pushUrlOf = (repo: Repository, remote: string): string => urlsOf(repo, remote, true)[0];
