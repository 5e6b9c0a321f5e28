// `import source from './main.ts?script'` gives a module, with all that it imports, as the text of one classic script.
// It is for code that runs in another JavaScript engine: in QuickJS, or in WebContainer's Node.
import { build, type Plugin, type Rolldown } from 'vite';

const SUFFIX = '?script';

export const scripts = (): Plugin => ({
  name: 'tabshell:scripts',
  enforce: 'pre',
  async load(id) {
    if (!id.endsWith(SUFFIX)) return undefined;
    const [{ output }] = (await build({
      configFile: false,
      publicDir: false,
      logLevel: 'warn',
      build: {
        write: false,
        target: 'es2022',
        lib: { entry: id.slice(0, -SUFFIX.length), formats: ['cjs'] },
        // Class names show in what programs print.
        rolldownOptions: { external: [/^node:/], output: { keepNames: true, codeSplitting: false } },
      },
    })) as Rolldown.RolldownOutput[];
    const [{ code, moduleIds }] = output;
    for (const file of moduleIds) if (file.startsWith('/')) this.addWatchFile(file);
    return { code: `export default ${JSON.stringify(code)};`, moduleType: 'js' };
  },
});
