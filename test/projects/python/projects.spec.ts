// Real Python projects and compiled wheels in Chromium, installed from an index on localhost.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '../../e2e/support/site.ts';
import { servePackages, sha256Of } from '../../support/package-index.ts';
import { serveStatic } from '../../support/static-server.js';
import { downloadPackages, NATIVE_PYTHON, SOURCES } from './downloads.ts';

const LEAST_SHARE = 0.98;
const MOST_SLOWDOWN = 2.5;

/** How each project is installed, here and natively. httpbin imports a compiled package that these tests never use. */
const PROJECTS = {
  click: 'pip install -q -e . pytest',
  requests: `pip install -q -e '.[socks]' pytest flask decorator six && pip install -q --no-deps httpbin pytest-httpbin &&
    sed -i '/^import brotlicffi/d' ../venv/lib/*/site-packages/httpbin/filters.py`,
  flask: "pip install -q -e '.[async,dotenv]' 'pytest<9'",
};
/** The test that is left out connects to a port of this machine on which it has started no server. */
const PYTEST =
  'python -m pytest -q -rA --tb=line -p no:cacheprovider --deselect tests/test_requests.py::TestRequests::test_errors';

let packages;
test.beforeAll(() => {
  packages = downloadPackages();
});

/** Gives a function that runs a script in a new sandbox of the page, and times it. */
async function openSandbox(page, keep, served = packages) {
  const [index, site] = [
    await keep(servePackages(served)),
    await keep(serveStatic('dist/lib', { pages: { '/': '<!doctype html>' } })),
  ];
  await page.goto(site.url);
  const options = {
    network: { allow: [index.url] },
    env: { INDEX: index.url, PIP_INDEX_URL: `${index.url}/simple`, PIP_PYODIDE_URL: `${index.url}/files` },
  };
  await page.evaluate(async (given) => {
    globalThis.sandbox = await (await import('/browser/index.js')).createSandbox(given);
  }, options);
  return async (script) => {
    const start = performance.now();
    const result = await page.evaluate((text) => globalThis.sandbox.exec(text, { timeoutMs: 600_000 }), script);
    return { ...result, seconds: (performance.now() - start) / 1000 };
  };
}

function expectSuccess({ output, exitCode, ...rest }) {
  expect(exitCode, output).toBe(0);
  return rest;
}

function runNatively(archive, folder, install) {
  const root = mkdtempSync(join(tmpdir(), 'tabshell-native-'));
  const run = (script, env) =>
    spawnSync('bash', ['-c', script], { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 28, env });
  try {
    writeFileSync(join(root, archive), packages.find(({ file }) => file === archive).bytes);
    const enter = `. venv/bin/activate && cd ${folder}`;
    const setUp = run(`tar xf ${archive} && ${NATIVE_PYTHON} -m venv venv && ${enter} && ${install}`);
    expect(setUp.status, setUp.stderr).toBe(0);
    const start = performance.now();
    const { stdout } = run(`${enter} && ${PYTEST} -p localhost_only 2>&1`, {
      PYTHONPATH: import.meta.dirname,
      PATH: process.env.PATH,
      HOME: root,
      LANG: 'C.UTF-8',
    });
    return { stdout, seconds: (performance.now() - start) / 1000 };
  } finally {
    rmSync(root, { recursive: true });
  }
}

/** Some tests have a path in their name. */
const passedIn = ({ stdout }) =>
  new Set(stdout.replace(/\[\S*\/(tabshell-native-\w+|workspace)\//g, '[').match(/(?<=^PASSED ).*/gm));

for (const [name, install] of Object.entries(PROJECTS)) {
  test(`${name} passes its own tests`, async ({ page, keep }) => {
    const folder = `${name}-${SOURCES[name]}`;
    const run = await openSandbox(page, keep);
    const enter = `. /workspace/venv/bin/activate && cd /workspace/${folder}`;
    const setUp = `curl -sf $INDEX/files/${folder}.tar.gz | tar xz && python -m venv venv && ${enter} && ${install}`;
    const installed = expectSuccess(await run(setUp));
    const ours = await run(`${enter} && ${PYTEST}`);
    const native = runNatively(`${folder}.tar.gz`, folder, install);

    const [wanted, passed] = [passedIn(native), passedIn(ours)];
    const missing = [...wanted].filter((id) => !passed.has(id));
    const reasons = ours.stdout.match(/^(FAILED|ERROR) .*/gm) ?? [ours.output.slice(-2000)];
    const times = [installed, ours, native].map(({ seconds }) => seconds.toFixed(1));
    console.log(`${name}: ${wanted.size - missing.length} of the ${wanted.size} tests that pass natively.`);
    console.log(`Installing took ${times[0]} s, and the tests ${times[1]} s against ${times[2]} s.`);
    if (missing.length > 0) console.log([...missing.slice(0, 40), ...reasons.slice(0, 40)].join('\n'));
    expect(wanted.size, native.stdout).toBeGreaterThan(400);
    expect(1 - missing.length / wanted.size).toBeGreaterThanOrEqual(LEAST_SHARE);
    expect(ours.seconds / native.seconds).toBeLessThanOrEqual(MOST_SLOWDOWN);
  });
}

test('a Flask app in the background answers curl, requests and httpx', async ({ page, keep }) => {
  const run = await openSandbox(page, keep);
  expectSuccess(await run('pip install -q flask requests httpx'));
  const { stdout, output } = await run(`cat > app.py <<'END'
from flask import Flask, request
app = Flask(__name__)
@app.post("/double")
def double():
    return {"n": request.json["n"] * 2}
END
flask run --port 5000 2> log > /dev/null &
until curl -s localhost:5000 > /dev/null; do sleep 0.1; done
curl -s -H 'content-type: application/json' -d '{"n": 21}' localhost:5000/double
python3 - <<'END'
import asyncio, httpx, os, requests
url = "http://localhost:5000/double"
print(requests.post(url, json={"n": 1}).json(), httpx.post(url, json={"n": 2}).json())
async def main():
    async with httpx.AsyncClient() as client:
        return [(await client.post(url, json={"n": 3})).json(), (await client.get(os.environ["INDEX"] + "/simple/six/")).status_code]
print(*asyncio.run(main()))
END
kill %1`);
  expect(stdout, output).toBe(`{"n":42}\n{'n': 2} {'n': 4}\n{'n': 6} 200\n`);
});

test('requests and httpx reach an https URL that the sandbox allows, and no other', async ({ page, keep }) => {
  const run = await openSandbox(page, keep);
  expectSuccess(await run('pip install -q requests httpx'));
  await page.evaluate(() => {
    const fetch = async (url, { method }) => new Response(`${method} ${url}`);
    return globalThis.sandbox.setNetwork({ allow: ['https://service.test/api/'], fetch });
  });
  const { stdout, output } = await run(`python3 - <<'END'
import asyncio, httpx, requests
url = "https://service.test/api/x"
print(requests.get(url, timeout=30).text, httpx.get(url).text, asyncio.run(httpx.AsyncClient().get(url)).text, sep="\\n")
print(requests.get("https://service.test/other").status_code)
try: requests.get("https://elsewhere.test/")
except requests.ConnectionError: print("refused")
END`);
  expect(stdout, output).toBe(`${'GET https://service.test/api/x\n'.repeat(3)}403\nrefused\n`);
});

test('wheels in C, C++ and Rust work, and NumPy groups a large file', async ({ page, keep }) => {
  const run = await openSandbox(page, keep);
  const installed = expectSuccess(await run('pip install -q numpy msgspec boost-histogram pydantic'));
  const { stdout, output } = await run(`python3 - <<'END'
import boost_histogram as bh, msgspec, pydantic
class Point(msgspec.Struct):
    x: int
print(msgspec.json.decode(b'{"x": 3}', type=Point))
print(bh.Histogram(bh.axis.Regular(2, 0, 1)).fill([0.1, 0.2, 0.7]).values())
try: bh.axis.Regular(0, 0, 1)
except ValueError as error: print(error)
class User(pydantic.BaseModel):
    age: int
try: User(age="old")
except pydantic.ValidationError as error: print(User(age="7"), error.errors()[0]["type"])
END`);
  expect(stdout, output).toBe('Point(x=3)\n[2. 1.]\nbins > 0 required\nage=7 int_parsing\n');

  const expected = expectSuccess(
    await run(`seq 200000 | awk '{ print $1 % 7 "," $1 % 1000 }' > rows.csv
      awk -F, '{ sum[$1] += $2 } END { for (k = 0; k < 7; k++) print sum[k] }' rows.csv`),
  );
  const grouped = await run(`python3 -c 'import numpy as np
keys, values = np.loadtxt("rows.csv", delimiter=",", dtype=np.int64, unpack=True)
print(*np.bincount(keys.astype(np.intp), values).astype(np.int64), sep="\\n")'`);
  expect(grouped.output).toBe(expected.stdout);
  const imported = expectSuccess(await run('python3 -c "import numpy"'));
  const times = [installed, grouped, imported].map(({ seconds }) => seconds.toFixed(2));
  console.log(`Installing took ${times[0]} s, grouping ${times[1]} s, and importing NumPy again ${times[2]} s.`);
});

test("a wheel that the index lacks comes from a copy of Pyodide's distribution", async ({ page, keep }) => {
  const { file, bytes } = packages.find((one) => one.file.startsWith('numpy-'));
  const entry = { file_name: file, version: file.split('-')[1], sha256: sha256Of(bytes), depends: [] };
  const run = await openSandbox(page, keep, [{ file, bytes, unlisted: true }]);
  const { stdout, output } = await run(`echo '${JSON.stringify({ packages: { numpy: entry } })}' > lock.json
    PIP_PYODIDE_LOCK=lock.json pip install -q numpy
    python3 -c 'import numpy; print(numpy.linalg.det([[1, 2], [3, 4]]).round())'`);
  expect(stdout, output).toBe('-2.0\n');
});
