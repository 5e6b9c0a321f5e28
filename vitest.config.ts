import { defineConfig } from 'vitest/config';

// Tests import `tabshell` as users do, from the built library: workers cannot load TypeScript.
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    pool: 'forks',
    isolate: false,
    // The default leaves a core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    server: { deps: { external: [/\/dist\/lib\//] } },
  },
});
