import { defineConfig } from 'vitest/config';

// Tests import `tabshell` as users do, from the built library: workers cannot load TypeScript.
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    pool: 'forks',
    isolate: false,
    server: { deps: { external: [/\/dist\/lib\//] } },
  },
});
