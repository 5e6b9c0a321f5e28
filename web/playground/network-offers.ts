import type { SandboxEvents } from 'tabshell';
import { allowedPrefixes, GIT_ENDPOINT, REGISTRIES } from '../common/network.ts';
import type { Settings } from '../common/settings.ts';
import type { Notice, Workspace } from '../common/workspace.ts';
import { isLocalhost } from '../preview/preview.ts';

/** A script that tries many hosts must not fill the page with notices. */
const MAX_OPEN_OFFERS = 3;

interface Offer {
  readonly label: string;
  /** What the person should know before agreeing. */
  readonly note: string;
  changes(settings: Settings): Partial<Settings>;
}

/** A socket is refused by its host and port, and most likely meant HTTP. */
function urlOf(refused: string): URL {
  const { protocol, hostname, port } = new URL(refused);
  return new URL(protocol === 'tcp:' ? `${port === '443' ? 'https' : 'http'}://${hostname}:${port}/` : refused);
}

/** Gives nothing where no setting would let the request through. */
function offerFor({ url: refused, method }: SandboxEvents['request'], settings: Settings): Offer | undefined {
  const { href, origin } = urlOf(refused);
  const isGit = GIT_ENDPOINT.test(href);
  const needsPost = (isGit || method === 'POST') && !settings.allowsPost;
  const isListed = allowedPrefixes(settings).some((prefix) => `${href}/`.startsWith(prefix.replace(/\/?$/, '/')));
  if (isLocalhost(href) || !/^(GET|HEAD|POST|CONNECT)$/.test(method) || (isListed && !needsPost)) return undefined;
  const registry = REGISTRIES.find(({ prefixes }) => prefixes.some((prefix) => href.startsWith(prefix)));
  if (registry) {
    const changes = (): Partial<Settings> => ({ [registry.setting]: true });
    return isListed ? undefined : { label: `Allow ${registry.title}`, note: '', changes };
  }
  const prefix = isGit ? href.replace(GIT_ENDPOINT, '') : `${origin}/`;
  return {
    label: `Allow ${[!isListed && prefix, needsPost && 'POST'].filter(Boolean).join(' and ')}`,
    note: ' Commands can send your files to what you allow.',
    changes: ({ network, allowsPost }) => ({
      network: isListed ? network : [...new Set([...network, prefix])],
      allowsPost: allowsPost || needsPost,
    }),
  };
}

/** Offers to allow what the network settings have refused. */
export function offerRefusedUrls(workspace: Workspace): void {
  const offered = new Map<string, Notice>();
  workspace.sandbox.on('request', (request) => {
    const offer = request.refused && URL.canParse(request.url) && offerFor(request, workspace.settings.value);
    if (!offer) return;
    for (const [label, notice] of offered) if (!workspace.notices.value.includes(notice)) offered.delete(label);
    if (offered.has(offer.label) || offered.size >= MAX_OPEN_OFFERS) return;
    const choose = (): void => {
      workspace.dismiss(notice);
      workspace.change(offer.changes(workspace.settings.value));
    };
    const { origin, pathname } = urlOf(request.url);
    const notice: Notice = {
      text: `A request to ${origin}${pathname.slice(0, 80)} was refused. Allow it, and then try again.${offer.note}`,
      choices: [{ label: offer.label, choose }],
    };
    offered.set(offer.label, notice);
    workspace.notify(notice);
  });
}
