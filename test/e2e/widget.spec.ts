import { readFileSync } from 'node:fs';
import { startModelServer } from '../support/model-server.ts';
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
  const script = `node -p 'typeof WebAssembly + child_process.execSync("cat d/a.txt")'`;
  expect((await page.locator('tab-shell').evaluate((shell, text) => shell.exec(text), script)).output).toBe(
    'objecthello\n',
  );
  const [widget] = widgetsOf(page);
  await widget.expectScreen(/\$ cat d\/a.txt\nhello\n/);
  await expect(widget.page.locator('html')).toHaveAttribute('data-theme', 'dark');

  const used = await page.locator('tab-shell').evaluate(async (shell) => {
    shell.setAttribute('theme', 'light');
    await shell.writeFile('b', 'é');
    return [
      await shell.readFile('b', 'utf8'),
      await shell.readdir(),
      await shell.readFile('nope').catch(({ code, message }) => [code, message]),
    ];
  });
  expect(used).toEqual(['é', ['b', 'd'], ['ENOENT', expect.stringContaining('nope')]]);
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
  await expect(page.getByRole('alert')).toContainText('the files attribute is not JSON');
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

test('as a module too, a widget that cannot start says why, and no call hangs', async ({ page, keep }) => {
  const site = await keep(serveStatic('dist/site', { headers: { 'access-control-allow-origin': '*' } }));
  const host = await keep(
    serveStatic(null, { pages: { '/': `<body><script type="module" src="${site.url}embed.js"></script>` } }),
  );
  await page.goto(host.url.replace('localhost', '127.0.0.1'));
  const failureOf = (attributes) =>
    page.evaluate(async (html) => {
      document.body.innerHTML = `<tab-shell ${html}></tab-shell>`;
      const shell = document.querySelector('tab-shell');
      const event = new Promise((resolve) => shell.addEventListener('error', resolve));
      const failures = await Promise.all([
        event,
        shell.ready.catch((error) => error),
        shell.exec(':').catch((error) => error),
      ]);
      return [
        ...new Set([...failures.map(({ message }) => message), shell.shadowRoot.querySelector('p').textContent]),
      ].join('|');
    }, attributes);
  expect(await failureOf(`files='{"a":1}'`)).toBe('tab-shell: the files attribute has no text for a');
  expect(await failureOf('network="example"')).toMatch(/^tab-shell: the network attribute has example[^|]*$/);
  expect(await failureOf('endpoint="/v1"')).toBe('tab-shell: the model attribute must name the model');

  const afterRemoval = await page.evaluate(async () => {
    const shell = document.body.appendChild(document.createElement('tab-shell'));
    await shell.ready;
    shell.remove();
    const refusal = await shell.exec(':').catch(({ message }) => message);
    return [refusal, (await document.body.appendChild(shell).exec('echo again')).stdout];
  });
  expect(afterRemoval).toEqual(['tab-shell was removed from the page', 'again\n']);

  await page.route(/\/assets\/awk-/, (route) => route.fulfill({ status: 404 }));
  const { stderr } = await page
    .locator('tab-shell')
    .last()
    .evaluate((shell) => shell.exec('awk 1'));
  expect(stderr).toContain('reload the page if its site has been updated');
  await page.route(/\/worker-[^/]*\.js$/, (route) => route.abort());
  expect(await failureOf('')).toBe("The sandbox's worker did not start: its script did not load.");
});

test('the host gives the agent a model, instructions, a first task and a network', async ({ page, site, keep }) => {
  const requests = [];
  const model = await keep(
    startModelServer(({ body, headers, results }) => {
      requests.push({ body: JSON.stringify(body), token: headers['x-token'] });
      const command = `curl -s ${site.url}icon.svg | grep -c '<svg'; curl -sS ${site.url}index.html`;
      return results.length === 0 ? { tool: 'bash', input: { command } } : { text: 'All done.' };
    }),
  );
  await page.route('**/icon.svg', (route) =>
    route.fulfill({ body: '<svg/>', headers: { 'access-control-allow-origin': '*' } }),
  );
  const body = `<tab-shell mode="agent" endpoint="${model.url}" model="house-model" instructions="Speak Frisian."
    task="Fetch the icon" network="${site.url}icon.svg"></tab-shell>
    <tab-shell mode="agent" provider="anthropic" task="Fetch it again"></tab-shell>
    <tab-shell mode="agent" provider="tab" task="Wait for the model"></tab-shell>
    <script>
      document.querySelector('[provider=anthropic]').fetch = (url, init) =>
        fetch(url.replace('https://api.anthropic.com/v1', '${model.url}'), { ...init, headers: { 'x-token': 'from-host' } });
    </script>`;
  await openHost({ page, site, keep }, body);
  const [byEndpoint, byFetch, inTab] = [0, 1, 2].map((index) =>
    page.locator('tab-shell').nth(index).frameLocator('iframe'),
  );
  await expect(byEndpoint.getByRole('log')).toContainText(/Fetch the icon.*1\s.*not among the URLs.*All done/s);
  await expect(byFetch.getByRole('log')).toContainText('All done');
  expect(requests.find(({ token }) => !token).body).toMatch(/house-model.*Speak Frisian/s);
  expect(requests.find(({ token }) => token === 'from-host').body).toContain('Fetch it again');
  await byEndpoint.getByRole('button', { name: 'house-model' }).click();
  await expect(byEndpoint.getByRole('dialog')).not.toContainText('API key');

  await expect(inTab.getByRole('button', { name: 'Download 1.3 GB' })).toBeVisible();
  await expect(inTab.getByRole('button', { name: 'Dismiss' })).toBeHidden();
  await expect(inTab.getByRole('log')).not.toContainText('Wait for the model');
  await page.route('https://huggingface.co/**', (route) =>
    route.fulfill({ body: 'GGUF and then no model', headers: { 'access-control-allow-origin': '*' } }),
  );
  await inTab.getByRole('button', { name: 'Download' }).click();
  await expect(inTab.getByRole('log')).toContainText('Wait for the model');
});
