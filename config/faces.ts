// The site's files beside index.html: widget.html is the same page with another face, and embed.js puts it in a frame.
import { build, type Plugin, type Rolldown } from 'vite';

export const withFace = (html: string, face: string): string =>
  html.replace('data-face="playground"', `data-face="${face}"`);

export async function buildClassicScript(entry: string): Promise<string> {
  const lib = { entry, formats: ['iife' as const], name: 'tabshellScript' };
  const [{ output }] = (await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    build: { write: false, lib },
  })) as Rolldown.RolldownOutput[];
  return output[0].code;
}

const buildEmbedScript = (): Promise<string> => buildClassicScript('web/widget/embed.ts');

/** A page always runs the engine in a worker, so it needs no second copy of the shell and the commands. */
export const withoutSameThread = (): Plugin => ({
  name: 'tabshell:without-same-thread',
  apply: 'build',
  enforce: 'pre',
  load: (id) => (id.endsWith('/engine/server.ts') ? 'export const createServer = undefined;' : undefined),
});

export const widget = (): Plugin => ({
  name: 'tabshell:widget',
  configureServer({ middlewares }) {
    middlewares.use('/embed.js', (_request, response, next) => {
      buildEmbedScript().then((code) => response.setHeader('content-type', 'text/javascript').end(code), next);
    });
  },
  transformIndexHtml: (html, { originalUrl }) =>
    originalUrl?.startsWith('/widget.html') ? withFace(html, 'widget') : html,
  generateBundle: {
    order: 'post',
    async handler(_options, bundle) {
      const page = String((bundle['index.html'] as Rolldown.OutputAsset).source);
      this.emitFile({
        type: 'asset',
        fileName: 'widget.html',
        source: withFace(page, 'widget').replace(/<link rel="manifest".*?>/, ''),
      });
      this.emitFile({ type: 'asset', fileName: 'embed.js', source: await buildEmbedScript() });
    },
  },
});
