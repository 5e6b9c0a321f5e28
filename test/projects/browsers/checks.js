// Runs in a page of the site's origin, and reports each result to the test. No driver is needed, so any browser will do.
const tell = (name, result) => fetch(`/result/${encodeURIComponent(JSON.stringify([name, result]))}`);

async function until(find) {
  for (
    const deadline = Date.now() + 60_000;
    Date.now() < deadline;
    await new Promise((resolve) => setTimeout(resolve, 100))
  ) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`timed out: ${find}`);
}

const frame = document.body.appendChild(
  Object.assign(document.createElement('iframe'), { src: 'index.html', width: 1200, height: 700 }),
);
const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];
const press = async (name) =>
  (
    await until(() => all('button').find((one) => (one.getAttribute('aria-label') ?? one.textContent).includes(name)))
  ).click();
const textOf = (selector, pattern) =>
  until(
    () =>
      pattern.exec(
        all(selector)
          .map((one) => one.textContent)
          .join(),
      )?.[0],
  );
const app = () => until(() => frame.contentWindow.tabshell?.xterm && frame.contentWindow.tabshell);
const run = async (script) => (await (await app()).sandbox.exec(script, { timeoutMs: 90_000 })).output;

const PAGE = `<link rel="stylesheet" href="a.css"><img src="a.svg"><script type="module">
import { n } from './a.js';
const text = await (await fetch('a.txt')).text();
await document.images[0].decode();
setTimeout(() => { throw new Error(['seen', n, text, document.images[0].naturalWidth, getComputedStyle(document.body).top, origin].join(' ')); });
</script>`;

const CHECKS = {
  shell: () => run(`echo '{"a":1}' | jq .a | awk '{ print $1 + 1 }'; git init -q r; git -C r status -s`),
  runtimes: () => run(`python3 -c 'print(1)'; sqlite3 :memory: 'select 2'; node -p 3`),
  async terminal() {
    (await app()).xterm.input('read a; echo $a > typed\rac\x1b[Db\r');
    return until(() => run('cat typed 2>/dev/null'));
  },
  async demo() {
    await press('Analyse a log');
    return textOf('[role=log]', /was down from/);
  },
  async preview() {
    const files = {
      'page.html': PAGE,
      'a.css': 'body { top: 5px }',
      'a.js': 'export const n = 4',
      'a.txt': 'text',
      'a.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
    };
    for (const [path, content] of Object.entries(files)) await (await app()).sandbox.fs.writeFile(path, content);
    await press('page.html');
    await press('Preview this page');
    return (await textOf('.preview-panel pre', /.+/s)).replace(/^.*Error: /, '');
  },
  async server() {
    // nc answers once, so the page's own request fails, which shows that its script ran.
    const answer = String.raw`HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n<script>fetch("/served")</script>`;
    (await app()).xterm.input(`printf '${answer}' | nc -lN 5000\r`);
    await press('localhost:5000');
    return textOf('.preview-panel pre', /served/);
  },
  async offline() {
    await press('Settings');
    return textOf('.saved-list', /sqlite3: saved/);
  },
  async reload() {
    await textOf('.save-state', /saved in this browser/);
    await new Promise((resolve) => {
      frame.onload = resolve;
      frame.contentWindow.location.reload();
    });
    return run('cat typed');
  },
  async widget() {
    await import(`${origin.replace('localhost', '127.0.0.1')}/embed.js`);
    return (await document.body.appendChild(document.createElement('tab-shell')).exec('seq 3 | jq -s add')).output;
  },
};

for (const [name, check] of Object.entries(CHECKS))
  await tell(name, await check().catch((error) => `${error}\n${error.stack}`));
await fetch('/finished');
