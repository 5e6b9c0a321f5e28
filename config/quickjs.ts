import type { Plugin } from 'vite';

/** QuickJS's loader names its binary as a fallback, for which Vite would ship a second copy. The guest is handed the first. */
export const withoutSecondQuickJs = (): Plugin => ({
  name: 'tabshell:without-second-quickjs',
  enforce: 'pre',
  transform: {
    filter: { id: /quickjs-ng.*\/emscripten-module/ },
    handler: (code) => code.replace(/new URL\("emscripten-module\.wasm",import\.meta\.url\)/, '{ href: "" }'),
  },
});
