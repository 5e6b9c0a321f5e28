import { serveStatic } from '../support/static-server.js';
import { startGitProxy } from './support/git-proxy.ts';
import { expect, test } from './support/site.ts';

const SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><rect width="7" height="7"/></svg>';

const siteWith = (outside) => ({
  'site/index.html': `<!doctype html><link rel="stylesheet" href="css/main.css"><h1>Café</h1>
    <img id="first" src="/square.svg"><img src="${outside}image.png"><a href="other.html?x=1">Other</a>
    <script src="classic.js"></script><script type="module" src="app.js"></script>`,
  'site/other.html': `<p id="stored"></p><script>stored.textContent = localStorage.note + location.search</script>
    <script type="module">const { pathname } = window.location, user = { location: 'home' }, none = undefined;
      onhashchange = () => { stored.textContent = [pathname, location.hash, user.location.length, none?.location.x]; };</script>
    <button onclick="location.hash = 'part'">Part</button><button onclick="window.location = '?x=2'; return false">Next</button>
    <button onclick="window['location'].href = '${outside}leave'">Leave</button>`,
  'site/css/main.css': '@import "colours.css"; h1 { background: url(../square.svg) }',
  'site/css/colours.css': 'h1 { color: rgb(1, 2, 3) }',
  'site/square.svg': SQUARE,
  'site/data.json': '{"n":5}',
  'site/classic.js': `window.seen = { loads: 0 }; addEventListener('DOMContentLoaded', () => seen.loads++);
    document.addEventListener('DOMContentLoaded', () => seen.loads++); onload = () => seen.loads++
    import('./lazy.js').then(({ lazy }) => { seen.classic = lazy; });`,
  'site/lazy.js': "import './app.js'; export const lazy = 'lazy';",
  'site/sum.js': 'export const sum = (a, b) => a + b;',
  'site/app.js': `import { sum } from './sum.js';
    localStorage.setItem('note', 'remembered');
    fetch('data.json').then((response) => response.json()).then(({ n }) => { seen.fetched = sum(n, 1); });
    const request = new XMLHttpRequest();
    request.open('GET', 'missing.json');
    request.onload = () => { seen.status = request.status; };
    request.send();
    Object.assign(new Image(), { onload() { seen.width = this.naturalWidth; }, src: 'square.svg' });
    document.body.insertAdjacentHTML('beforeend', '<img id="added" src="square.svg">');
    fetch('${outside}data').catch(() => { seen.outside = 'refused'; });
    seen.origin = origin;`,
});

const SERVER = `from http.server import *
class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items(): self.send_header(name.replace('_', '-'), value)
        self.end_headers()
        self.wfile.write(body.encode())
    def do_POST(self):
        self.reply(303, '', Location='/home', Set_Cookie=self.rfile.read(int(self.headers['Content-Length'])).decode())
    def do_GET(self):
        if self.path == '/events': return self.reply(200, 'data: pushed\\n\\n', Content_Type='text/event-stream')
        script = "<script>new EventSource('/events').onmessage = ({ data }) => document.body.append(data)</script>"
        page = f"<p>Hello {self.headers['Cookie']}</p>{script}" if self.path == '/home' else '<form method=post><input name=who value=ada><button>Go</button></form>'
        self.reply(200, page, Content_Type='text/html')
HTTPServer(('', 5000), Handler).serve_forever()`;

const shownIn = (page) => page.getByTitle('Previewed page').contentFrame().getByTitle('Page').contentFrame();
const write = (page, files) =>
  page.evaluate(
    (all) => window.tabshell.sandbox.fs.writeFiles(Object.entries(all).map(([path, content]) => ({ path, content }))),
    files,
  );

test('an HTML file shows with all that it loads, and has only the network of the sandbox', async ({
  app,
  page,
  keep,
}) => {
  const outside = await keep(
    serveStatic(null, { headers: { 'access-control-allow-origin': '*' }, pages: { '/data': 'let in' } }),
  );
  const outsideUrl = outside.url.replace('localhost', '127.0.0.1');
  await write(page, siteWith(outsideUrl));
  await app.exec('ln -s site linked');
  const file = (name) => page.getByRole('button', { name, exact: true });
  await file('linked').click();
  await file('square.svg').click();
  await expect(page.getByRole('img', { name: 'square.svg' })).toHaveJSProperty('naturalWidth', 7);
  await file('index.html').press('Enter');
  await expect(page.getByLabel('Contents of')).toBeFocused();

  await app.button('Preview this page').click();
  const shown = shownIn(page);
  const heading = shown.getByRole('heading', { name: 'Café' });
  await expect(heading).toHaveCSS('color', 'rgb(1, 2, 3)');
  await expect(heading).toHaveCSS('background-image', /^url\("blob:null\/(?!missing)/);
  for (const id of ['#first', '#added']) await expect(shown.locator(id)).toHaveJSProperty('naturalWidth', 7);
  await expect
    .poll(() => heading.evaluate(() => window.seen))
    .toEqual({ loads: 3, classic: 'lazy', fetched: 6, status: 404, width: 7, outside: 'refused', origin: 'null' });
  await expect(page.getByLabel('Preview', { exact: true })).toContainText('404 for /workspace/linked/missing.json');

  await app.exec("sed -i 's/1, 2, 3/4, 5, 6/' site/css/colours.css");
  await expect(heading).toHaveCSS('color', 'rgb(4, 5, 6)');
  await shown.getByRole('link', { name: 'Other' }).click();
  await expect(shown.getByText('remembered?x=1')).toBeVisible();
  await expect(page.getByLabel('Address of the preview')).toHaveValue('/workspace/linked/other.html?x=1');
  await shown.getByRole('button', { name: 'Part' }).click();
  await expect(shown.locator('#stored')).toHaveText('/workspace/linked/other.html,#part,4,');
  await shown.getByRole('button', { name: 'Next' }).click();
  await expect(shown.locator('#stored')).toHaveText('remembered?x=2');
  await shown.getByRole('button', { name: 'Leave' }).click();
  await expect(page.getByText('The page tried to go to')).toBeVisible();
  await app.button('Back').click();
  await app.button('Back').click();
  await expect(heading).toBeVisible();
  expect(outside.requests).toEqual([]);

  await app.configure({ 'Allowed URL': `${outsideUrl}data` });
  expect(await heading.evaluate(async (_node, url) => (await fetch(url)).text(), `${outsideUrl}data`)).toBe('let in');
});

test("the demo's server shows, and so does one with forms, cookies and events", async ({ app, page }) => {
  const shown = shownIn(page);
  await app.button('Serve a dashboard').click();
  await expect(shown.getByRole('row').first()).toHaveText(/^Coffee\d+$/);
  await expect(app.conversation).toContainText('The best seller is Coffee');
  await app.button('Close the preview').click();
  await app.conversation.getByRole('link', { name: 'localhost:8000' }).click();
  await expect(shown.getByRole('heading')).toHaveText('Sales by item');

  await write(page, { 'server.py': SERVER });
  await app.keys('python3 server.py\n');
  await page.setViewportSize({ width: 390, height: 700 });
  await page.getByRole('navigation').getByRole('button', { name: 'Terminal' }).click();
  await app.button('localhost:5000').click();
  await shown.getByRole('button', { name: 'Go' }).click();
  await expect(shown.locator('body')).toContainText(/Hello who=ada.*pushed/s);
  await expect(page.getByLabel('Address of the preview')).toHaveValue('http://localhost:5000/home');
  await page.setViewportSize({ width: 1360, height: 820 });
  await app.keys('{Control+c}');
  await expect(app.button('localhost:5000')).toBeHidden();
  await app.button('Reload the preview').click();
  await expect(shown.locator('body')).toContainText('Connection refused');
});

test('a refused URL offers to allow it, and git goes through the CORS proxy', async ({ app, page, keep }) => {
  const proxy = await keep(startGitProxy());
  await app.exec('curl https://pypi.org/simple/x/; git clone https://git.example/team/project.git');
  await app.button('Allow PyPI').click();
  await app.button('Allow https://git.example/team/project.git and POST').click();
  await app.configure({ 'Allow npm': true, 'CORS proxy': proxy.url });
  expect(await page.evaluate(() => window.tabshell.sandbox.network.allow)).toEqual([
    'https://git.example/team/project.git',
    'https://pypi.org/',
    'https://files.pythonhosted.org/',
    'https://registry.npmjs.org/',
  ]);
  expect((await app.exec('git clone -q https://git.example/team/project.git && cat project/a.txt')).output).toBe(
    'cloned\n',
  );
});
