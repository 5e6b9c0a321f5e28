import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';
import { createSandbox } from 'tabshell';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';

function wheel(name, version, { requires = [], files = {}, tag = 'py3-none-any', link = '', digest = '' } = {}) {
  const info = `${name}-${version}.dist-info`;
  const metadata = [`Name: ${name}`, `Version: ${version}`, ...requires.map((text) => `Requires-Dist: ${text}`)];
  const entries = Object.entries({
    [`${name}/__init__.py`]: `VERSION = "${version}"\n`,
    [`${info}/METADATA`]: `${metadata.join('\r\n')}\r\n\r\nRequires-Dist: only-in-the-description\n`,
    ...files,
  });
  const bytes = zipSync(Object.fromEntries(entries.map(([path, text]) => [path, strToU8(text)])));
  const sha256 = digest || createHash('sha256').update(bytes).digest('hex');
  return { name, file: `${name}-${version}-${tag}.whl`, bytes, link, sha256 };
}

const WHEELS = [
  wheel('greeter', '1.0', {
    requires: [
      'base>=1',
      'picky',
      'absent; sys_platform == "win32" or python_version < "3.9"',
      'fancy; extra == "all"',
    ],
    files: {
      'greeter/cli.py': 'import base, sys\ndef main():\n    print("hello", sys.argv[1], base.VERSION)\n    return 3\n',
      'greeter-1.0.dist-info/entry_points.txt': '[console_scripts]\ngreet = greeter.cli:main\n',
    },
  }),
  wheel('base', '1.9'),
  wheel('base', '1.10'),
  wheel('base', '2.0'),
  wheel('base', '2.1', { link: 'data-yanked' }),
  wheel('base', '2.2', { link: 'data-requires-python="&gt;=4"' }),
  wheel('base', '3.0rc1'),
  wheel('picky', '1.0', { requires: ['base (<2)'] }),
  wheel('fancy', '1.0'),
  wheel('native', '1.0', { tag: 'cp314-cp314-manylinux2014_x86_64' }),
  wheel('altered', '1.0', { digest: 'f'.repeat(64) }),
  wheel('stray', '1.0', { files: { '../../stray.py': '' } }),
];

const server = createServer(({ url }, response) => {
  const [, folder, name] = url.split('/');
  const links = WHEELS.filter((one) => one.name === name).map(
    ({ file, sha256, link }) => `<a href="../../files/${file}#sha256=${sha256}" ${link}>${file}</a>`,
  );
  const body = folder === 'files' ? WHEELS.find(({ file }) => file === name)?.bytes : links.join('\n');
  response.writeHead(body ? 200 : 404).end(body);
});
let origin;
let sandbox;

beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  origin = `http://127.0.0.1:${server.address().port}`;
});
afterEach(() => sandbox.dispose());
afterAll(() => server.close());

async function run(script, options = { network: { allow: [origin] } }) {
  const env = { PIP_INDEX_URL: `${origin}/simple` };
  sandbox = await createSandbox({ worker: false, env, ...options });
  return (await sandbox.exec(script)).output;
}

test('installs a package with the dependencies that apply, and its command', async () => {
  expect(
    await run('pip install greeter | tail -1; greet you; echo $?; pip list; pip show base | tail -1; pip check'),
  ).toBe(
    [
      'Successfully installed base-1.10 greeter-1.0 picky-1.0',
      'hello you 1.10',
      '3',
      'Package Version\n------- -------\nbase    1.10\ngreeter 1.0\npicky   1.0',
      'Required-by: greeter, picky',
      'No broken requirements found.\n',
    ].join('\n'),
  );
});

test('picks versions as asked', async () => {
  const asks = ['base~=1.9.0', 'base', '-U base', '-U --pre base', 'base==2.1', "'base==1.*,!=1.10'"];
  const script = asks.map((ask) => `pip install -q ${ask} && pip freeze`).join('\n');
  expect((await run(script)).match(/(?<===).*/g)).toEqual(['1.9', '1.9', '2.0', '3.0rc1', '2.1', '1.9']);
});

test('reads requirements files, and removes all that it installed', async () => {
  const script = `printf '\\xef\\xbb\\xbf# tools\\r\\ngreeter[all] >= 1 # ours\\r\\n' > r.txt
    pip install -qr r.txt; greet x; pip freeze | tee all.txt; pip uninstall -qyr all.txt; find /usr/local -type f; ls /usr/local/lib/*/*`;
  expect(await run(script)).toBe('hello x 1.10\nbase==1.10\nfancy==1.0\ngreeter==1.0\npicky==1.0\n');
});

test('a virtual environment keeps its packages to itself', async () => {
  const script = `pip install -q fancy; python -m venv 'my env' && source 'my env/bin/activate'
    python -m pip install -q greeter; greet env; which greet
    python -c 'import sys, importlib.util as u; print(sys.prefix, u.find_spec("fancy"))'
    deactivate; pip freeze; python -c 'import fancy, greeter' 2>&1 | tail -1`;
  expect(await run(script)).toBe(
    "hello env 1.10\n/workspace/my env/bin/greet\n/workspace/my env None\nfancy==1.0\nModuleNotFoundError: No module named 'greeter'\n",
  );
});

test('without a network it says so, and installs from files', async () => {
  const files = Object.fromEntries(WHEELS.map(({ file, bytes }) => [`w/${file}`, bytes]));
  const output = await run(
    'pip install -i http://example.invalid/simple base; echo $?; pip install -q --no-index -f w w/picky*.whl; pip freeze',
    {
      files,
    },
  );
  expect(output).toMatch(/the network is off in this sandbox\n1\nbase==1.10\npicky==1.0\n$/);
});

test.each([
  ['nowhere', 'No matching distribution found for nowhere'],
  ['native', 'only pure-Python wheels'],
  ['altered', 'does not match its SHA-256 digest'],
  ['stray', 'would land outside its folder'],
  ['base==2.0 picky', 'No matching distribution found for base'],
  ['-e .', 'only wheels can be installed'],
])('refuses %s and installs nothing', async (what, message) => {
  const output = await run(`pip install fancy ${what}; echo "status $?"; pip freeze`);
  expect(output).toContain(message);
  expect(output).toMatch(/status 1\n$/);
});
