import { defineConfig } from '@playwright/test';
import { launchOptions } from './config/chromium.js';

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '*.spec.ts',
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  use: { launchOptions, serviceWorkers: 'block', viewport: { width: 1360, height: 820 } },
});
