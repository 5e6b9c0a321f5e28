// The site's files beside index.html: widget.html is the same page with another face, and embed.js puts it in a frame.
import { build, type Plugin, type Rolldown } from 'vite';

export const withFace = (html: string, face: string): string =>
  html.replace('data-face="playground"', `data-face="${face}"`);

async function buildEmbedScript(): Promise<string> {
  const lib = { entry: 'web/widget/embed.ts', formats: ['iife' as const], name: 'tabshellEmbed' };
  const [{ output }] = (await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    build: { write: false, lib },
  })) as Rolldown.RolldownOutput[];
  return output[0].code;
}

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
