import { readFileSync } from 'node:fs';
import { serveStatic } from '../support/static-server.js';
import { App, expect, test } from './support/site.ts';

/** Opens a page of another origin that loads embed.js. */
async function openHost({ page, site, keep }, body) {
  const host = await keep(
    serveStatic(null, { pages: { '/': `<!doctype html><script src="${site.url}embed.js"></script>${body}` } }),
  );
  await page.goto(host.url.replace('localhost', '127.0.0.1'));
}

const widgetsOf = (page) =>
  page
    .frames()
    .filter((frame) => frame.url().includes('widget.html'))
    .map((frame) => new App(frame));

test('attributes set it up, and a call made before it is ready waits', async ({ page, site, keep }) => {
  const body = `<tab-shell theme="dark" files='{"d/a.txt":"hello"}' command="cat d/a.txt"></tab-shell>
    <script>
      const shell = document.querySelector('tab-shell');
      window.early = shell.exec('wc -c < d/a.txt');
      window.events = [];
      for (const type of ['ready', 'change']) shell.addEventListener(type, ({ detail }) => events.push([type, detail?.[0].path]));
    </script>`;
  await openHost({ page, site, keep }, body);
  expect(await page.evaluate(() => window.early)).toMatchObject({ stdout: '5\n', exitCode: 0 });
  const [widget] = widgetsOf(page);
  await widget.expectScreen(/\$ cat d\/a.txt\nhello\n/);
  await expect(widget.page.locator('html')).toHaveAttribute('data-theme', 'dark');

  const used = await page.locator('tab-shell').evaluate(async (shell) => {
    shell.setAttribute('theme', 'light');
    await shell.writeFile('b', 'é');
    return [
      await shell.readFile('b', 'utf8'),
      await shell.readdir(),
      await shell.readFile('nope').catch(({ message }) => message),
    ];
  });
  expect(used).toEqual(['é', ['b', 'd'], expect.stringContaining('ENOENT')]);
  await expect
    .poll(() => page.evaluate(() => window.events))
    .toEqual([['ready'], ['change', '/workspace/b']].map(([type, path]) => [type, path]));
  await expect(widget.page.locator('html')).toHaveAttribute('data-theme', 'light');
});

test('type() runs its command alone, and resolves when that has ended', async ({ page, site, keep }) => {
  await openHost({ page, site, keep }, `<tab-shell files='{"b.txt":"kept"}'></tab-shell>`);
  const shell = page.locator('tab-shell');
  await shell.evaluate((element) => element.ready);
  const [widget] = widgetsOf(page);
  await widget.keys('echo half');
  await widget.expectScreen(/\$ echo half$/);
  const results = await shell.evaluate(async (element) => {
    const first = element.type('sleep 0.2; cat b.txt > c; (exit 3)');
    const second = element.type('echo " too" >> c');
    return [await second, await element.readFile('c', 'utf8'), await first, await element.type('echo "open')];
  });
  expect(results).toEqual([0, 'kept too\n', 3, 2]);
  await widget.keys('way\n');
  await widget.expectScreen(/\$ echo halfway\nhalfway\n/);
});

test('the sample in the docs works', async ({ page, site, keep }) => {
  const [, sample] = /```html\n(.*?)```/s.exec(readFileSync('docs/playground.md', 'utf8'));
  await openHost({ page, site, keep }, sample.replace('https://your.site/tabshell/', site.url));
  await page.locator('tab-shell').evaluate((shell) => shell.ready);
  await widgetsOf(page)[0].expectScreen(/\nhello\n/);
});

test('widgets are independent, and removing one settles its calls', async ({ page, site, keep }) => {
  await openHost(
    { page, site, keep },
    '<tab-shell></tab-shell><tab-shell mode="agent"></tab-shell><tab-shell files="{"></tab-shell>',
  );
  const results = await page.evaluate(async () => {
    const [first, second, broken] = document.querySelectorAll('tab-shell');
    await first.exec('touch mine');
    const pending = first.exec('sleep 99').catch(({ message }) => message);
    first.remove();
    return [await second.readdir(), await pending, await broken.ready.catch(({ message }) => message)];
  });
  expect(results).toEqual([[], expect.stringContaining('removed'), expect.stringContaining('files attribute')]);
  const agent = page.locator('tab-shell[mode]').frameLocator('iframe');
  await agent.getByRole('button', { name: 'Analyse a log' }).click();
  await expect(agent.getByRole('log')).toContainText('was down from');
});

test("a widget opens neither the playground's work nor its key", async ({ app, page, site }) => {
  await app.exec('touch private');
  await app.configure({ Provider: 'anthropic', 'API key': 'secret-key', 'Remember the key': true });
  // On the playground's own origin, where nothing but the widget's code keeps them apart.
  await page.addScriptTag({ url: `${site.url}embed.js` });
  const names = await page.evaluate(() => {
    document.body.innerHTML = '<tab-shell mode="agent"></tab-shell>';
    return document.querySelector('tab-shell').readdir();
  });
  expect(names).toEqual([]);
  await expect(widgetsOf(page)[0].button('Scripted · connect a model')).toBeVisible();
});

test('the handshake takes one port, from the named parent alone', async ({ page, site, keep }) => {
  await openHost({ page, site, keep }, '');
  const answered = await page.evaluate(async (url) => {
    const addFrame = async (attributes) => {
      const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), attributes));
      await new Promise((resolve) => frame.addEventListener('load', resolve));
      return frame.contentWindow;
    };
    const widget = await addFrame({ src: `${url}widget.html#${encodeURIComponent(origin)}` });
    const misnamed = await addFrame({ src: `${url}widget.html#${encodeURIComponent('http://localhost:1')}` });
    const sibling = await addFrame({
      srcdoc: '<script>window.send = (target, port) => target.postMessage("tabshell:connect", "*", [port])</script>',
    });
    const send = (target, port) => target.postMessage('tabshell:connect', '*', [port]);
    const names = [];
    const knock = (
      name,
      post,
      target,
      requests = [{ type: 'APPLY', path: ['readdir'], argumentList: [{ type: 'RAW', value: '.' }] }],
    ) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => names.push(name);
      post(target, port2);
      for (const request of requests) port1.postMessage({ id: name, ...request });
      return port1;
    };
    knock('sibling', sibling.send, widget);
    knock('misnamed', send, misnamed);
    knock('parent', send, widget).postMessage({ id: 'peek', type: 'GET', path: ['exec', 'name'] });
    knock('second', send, widget);
    while (names.length === 0) await new Promise((resolve) => setTimeout(resolve, 50));
    await new Promise((resolve) => setTimeout(resolve, 1500));
    return names;
  }, site.url);
  expect(answered).toEqual(['parent']);
});
