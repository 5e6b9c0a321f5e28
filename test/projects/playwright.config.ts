// Checks on real projects and models. They download much and take long, so CI does not run them.
import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig(base, { testDir: '.', timeout: 0, workers: 1, outputDir: '../../test-results' });
