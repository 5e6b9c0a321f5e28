// pip is the real one, so these tests are about how it fits the sandbox. They share one, to start pip's worker once.
import { strToU8, zipSync } from 'fflate';
import { createSandbox } from 'tabshell';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { servePackages, sha256Of, wheel } from '../support/package-index.ts';

const COMPILED = 'cp314-cp314-pyemscripten_2026_0_wasm32';

const BACKEND = `import zipfile
def build_editable(folder, *args, **options):
    import os
    info, file = "local-1.0.dist-info", "local-1.0-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{file}", "w") as out:
        out.writestr("local.pth", os.getcwd())
        out.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: local\\nVersion: 1.0\\n")
        out.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        out.writestr(f"{info}/RECORD", "")
    return file`;

const sourceArchive = (name, version) => ({
  file: `${name}-${version}.zip`,
  bytes: zipSync({ [`${name}/pyproject.toml`]: strToU8('[build-system]\nrequires = []\nbuild-backend = "mesonpy"') }),
});

const DISTRIBUTION = {
  frames: wheel('frames', '1.0', { tag: COMPILED, unlisted: true }),
  altered: wheel('altered', '1.0', { tag: COMPILED, unlisted: true }),
  libfast: { file: 'libfast-1.0.zip', bytes: zipSync({ 'libfast.so': strToU8('x') }), unlisted: true },
};

const PACKAGES = [
  wheel('greeter', '1.0', {
    requires: ['base>=1', 'picky', 'fancy; extra == "all"', 'far @ https://far.test/far.zip ; extra == "unused"'],
    files: {
      'greeter/cli.py': 'import base, sys\ndef main():\n    print("hello", sys.argv[1], base.VERSION)\n    return 3\n',
      'greeter-1.0.dist-info/entry_points.txt': '[console_scripts]\ngreet = greeter.cli:main\n',
    },
  }),
  ...['1.9', '1.10', '2.0', '3.0rc1'].map((version) => wheel('base', version)),
  wheel('picky', '1.0', { requires: ['base<2'] }),
  wheel('fancy', '1.0+local', { tag: 'cp314-none-any' }),
  wheel('backend', '1.0', { files: { 'backend/api.py': BACKEND } }),
  wheel('native', '0.1a1'),
  wheel('native', '1.0', { tag: 'cp314-cp314-manylinux2014_x86_64' }),
  sourceArchive('native', '1.0'),
  sourceArchive('frames', '2.0'),
  sourceArchive('pandas', '9.0'),
  ...Object.values(DISTRIBUTION),
];

const lockEntry = ({ file, bytes }, more) => ({
  file_name: file,
  sha256: sha256Of(bytes),
  version: '1.0',
  depends: [],
  ...more,
});
const LOCK = {
  frames: lockEntry(DISTRIBUTION.frames, { depends: ['libfast'] }),
  altered: lockEntry(DISTRIBUTION.altered, { sha256: 'f'.repeat(64) }),
  libfast: lockEntry(DISTRIBUTION.libfast, { package_type: 'shared_library' }),
};

const requests = [];
let index;
let sandbox;

beforeAll(async () => {
  const isFirst = (request) => requests.push(request) && requests.filter(({ url }) => url === request.url).length === 1;
  index = await servePackages(PACKAGES, (request) =>
    isFirst(request) && request.url === '/simple/picky/' ? 503 : undefined,
  );
  sandbox = await createSandbox({
    network: { allow: [index.url], fetch: (url, init) => fetch(index.url + new URL(url).pathname, init) },
    env: { INDEX: index.url, PIP_INDEX_URL: `${index.url}/simple`, PIP_PYODIDE_URL: `${index.url}/files` },
    files: { 'lock.json': JSON.stringify({ packages: LOCK }) },
  });
});
afterAll(() => Promise.all([sandbox.dispose(), index.close()]));

const run = async (script) => (await sandbox.exec(script)).output;

test('installs below /usr/local, with extras, constraints and a second index, and removes it all again', async () => {
  const output =
    await run(`printf '\\xef\\xbb\\xbf# tools\\r\\ngreeter[all] >= 1\\r\\n' > r.txt; echo 'base!=1.10' > c.txt
    pip install --user -U pip -r r.txt -c c.txt -i "\${INDEX/\\/\\//\\/\\/me:secret@}/none" --extra-index-url $INDEX/simple > log
    tail -1 log; grep -c secret log; greet you; echo $?; which greet
    pip uninstall -qy greeter base picky fancy; find /usr/local -type f`);
  expect(output).toBe(
    'Successfully installed base-1.9 fancy-1.0+local greeter-1.0 picky-1.0\n0\nhello you 1.9\n3\n/usr/local/bin/greet\n',
  );
  // A browser would have to ask the index for permission to send this.
  expect(requests.filter(({ headers }) => 'cache-control' in headers)).toEqual([]);
});

test("installs a project into a virtual environment, through the project's build backend", async () => {
  const output = await run(`mkdir project; cd project; echo 'print("first")' > app.py
    printf '[build-system]\\nrequires = ["backend"]\\nbuild-backend = "backend.api"' > pyproject.toml
    python -m venv '../my env'; (source '../my env/bin/activate'; python -m pip install -qe .; cd /; python -c 'import app'
    echo 'print("later")' > /workspace/project/app.py; python -uc 'import app, backend' 2>&1 | grep -v '^ ')
    cd /; python -c 'import app' 2>&1 | tail -1; cd /workspace`);
  expect(output.match(/first|later|No module named .*|ERROR.*/g), output).toEqual([
    'first',
    'later',
    "No module named 'backend'",
    "No module named 'app'",
  ]);
});

test("takes a compiled wheel and its libraries from Pyodide's distribution, if they match the lock file", async () => {
  const output = await run(`(export PIP_PYODIDE_LOCK=lock.json
    pip install frames | tail -1; ls /usr/local/lib/*.so; pip install -q altered; echo "status $?")`);
  expect(output).toMatch(
    /^Successfully installed frames-1.0\n\/usr\/local\/lib\/libfast.so\n.*DO NOT MATCH THE HASHES.*status 1\n$/s,
  );
});

test.each([
  ['native', /native has to be compiled, and this sandbox has no compiler/],
  ['pandas', /no compiler\. Pyodide's distribution has a wheel of pandas .* PIP_PYODIDE_URL/],
  ['-i https://index.test/simple base', /cannot reach index.test:443: it is not among the URLs/],
])('says why it cannot install %s', async (what, message) => {
  const { stderr, exitCode } = await sandbox.exec(`pip install ${what}`);
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(1);
});

test('uv points to what to type instead', async () => {
  expect(await run("uv pip install 'a b'; uv venv; uv run pytest -q; echo $?; command -v uv")).toMatch(
    /: pip install 'a b'\n.*: python3 -m venv .venv\n.*; pytest -q\n127\n$/s,
  );
});
