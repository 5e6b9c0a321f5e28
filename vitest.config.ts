import { defineConfig } from 'vitest/config';

// Tests import `tabshell` as users do, from the built library: workers cannot load TypeScript.
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    pool: 'forks',
    isolate: false,
    // The default leaves a core idle, which is half of a two-core machine.
    maxWorkers: '100%',
    server: { deps: { external: [/\/dist\/lib\//] } },
  },
});
