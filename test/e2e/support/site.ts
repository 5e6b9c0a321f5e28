import { test as base, expect } from '@playwright/test';
import { startModelServer } from '../../support/model-server.ts';
import { serveStatic } from '../../support/static-server.js';

export { expect };

export const asksBeforeLeaving = (page) =>
  page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));

export const entryOf = (page) => page.evaluate(() => document.querySelector('script[type=module]').src);

/** Waits until Settings lists this as saved for offline use. */
export async function expectSaved(app, pattern) {
  await app.button('Settings').click();
  await expect(app.page.getByLabel('Saved for offline use')).toContainText(pattern);
  await app.page.keyboard.press('Escape');
}

/** What a test does to a playground or widget, given its page or frame. */
export class App {
  constructor(page) {
    this.page = page;
  }

  async open(url) {
    await this.page.goto(url);
    await this.expectScreen(/\$ $/);
    return this;
  }

  /** What the terminal holds, with wrapped rows joined. */
  screen() {
    return this.page.evaluate(() => {
      const buffer = window.tabshell?.xterm?.buffer.active;
      const rows = Array.from({ length: buffer?.length ?? 0 }, (_, row) => buffer.getLine(row));
      return rows
        .map((row) => (row.isWrapped ? '' : '\n') + row.translateToString(true))
        .join('')
        .replace(/^\n|\n+$/g, '');
    });
  }

  expectScreen(pattern) {
    return expect.poll(() => this.screen(), { intervals: [50] }).toMatch(pattern);
  }

  /** Types into the terminal. `{Key}` presses a key. */
  async keys(text) {
    await this.page.evaluate(() => window.tabshell.xterm.focus());
    const { keyboard } = this.page.page?.() ?? this.page;
    for (const [index, piece] of text.split(/\{([A-Z][\w+]*)\}/).entries())
      await (index % 2 ? keyboard.press(piece) : keyboard.type(piece));
  }

  exec(script, options) {
    return this.page.evaluate((args) => window.tabshell.sandbox.exec(...args), [script, options]);
  }

  button(name) {
    return this.page.getByRole('button', { name });
  }

  /** Drops `{ name: bytes }` on the page. */
  drop(files) {
    const entries = Object.entries(files).map(([name, data]) => [name, Buffer.from(data).toString('base64')]);
    return this.page.evaluate((list) => {
      const dataTransfer = new DataTransfer();
      for (const [name, data] of list)
        dataTransfer.items.add(new File([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    }, entries);
  }

  /** Sets fields of the settings by their labels. */
  async configure(fields) {
    await this.button('Settings').click();
    for (const [label, value] of Object.entries(fields)) {
      const field = this.page.getByRole('dialog').getByLabel(new RegExp(`^${label}`));
      if (typeof value === 'boolean') await field.setChecked(value);
      else await (/Provider|profile/.test(label) ? field.selectOption(value) : field.fill(value));
    }
    await this.page.getByRole('button', { name: 'Save', exact: true }).click();
  }

  async ask(prompt) {
    await this.page.getByLabel('Message to the agent').fill(prompt);
    await this.page.keyboard.press('Enter');
  }

  get conversation() {
    return this.page.getByRole('log');
  }
}

export const test = base.extend({
  /** Starts a server, and closes it after the test. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  keep: async ({}, use) => {
    const servers = [];
    await use(async (starting) => servers[servers.push(await starting) - 1]);
    for (const server of servers) await server.close();
  },
  /** The built site, from a sub-path of a static host with no special headers. */
  site: async ({ keep }, use) => use(await keep(serveStatic('dist/site', { prefix: '/some/path/' }))),
  app: async ({ page, site }, use) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await use(await new App(page).open(site.url));
    expect(errors).toEqual([]);
  },
  /** Connects the playground to a stand-in for a model's API. */
  connect: async ({ app, keep }, use) => {
    await use(async (answer, fields = {}) => {
      const { url } = await keep(startModelServer(answer));
      await app.configure({
        Provider: fields.Provider ?? 'anthropic',
        'Base URL': url,
        'Model name': 'stand-in',
        'API key': 'secret-key',
        ...fields,
      });
    });
  },
});
