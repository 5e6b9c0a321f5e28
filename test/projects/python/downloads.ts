import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The native Python to download with and to compare against. It should be 3.14, as in the sandbox. */
export const NATIVE_PYTHON = process.env.PYTHON ?? 'python3';

export const SOURCES = { click: '8.5.1', requests: '2.34.2', flask: '3.1.3', markupsafe: '3.0.3' };
/** With their dependencies. */
const WHEELS =
  `pytest flit_core<4 setuptools pysocks asgiref python-dotenv decorator six blinker itsdangerous click requests
  httpx numpy msgspec pydantic boost-histogram`.split(/\s+/);
/** Flask's tests need the older pytest. The others need packages that have no wheel for the sandbox. */
const LONE_WHEELS = ['pytest<9', 'httpbin', 'pytest-httpbin', 'flask', 'werkzeug', 'jinja2'];

/** Downloads once, and gives each file as `{ file, bytes }`. */
export function downloadPackages() {
  const folder = join(tmpdir(), 'tabshell-python-packages');
  const [stamp, wanted] = [join(folder, '.wanted'), JSON.stringify([SOURCES, WHEELS, LONE_WHEELS])];
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    mkdirSync(folder, { recursive: true });
    const download = (...args) =>
      execFileSync(NATIVE_PYTHON, ['-m', 'pip', 'download', '--quiet', ...args], { cwd: folder, stdio: 'inherit' });
    const forSandbox = ['--only-binary=:all:', '--platform=pyemscripten_2026_0_wasm32', '--python-version=3.14'];
    download(...forSandbox, ...WHEELS);
    download(...forSandbox, '--no-deps', ...LONE_WHEELS);
    const pinned = Object.entries(SOURCES).map((pair) => pair.join('=='));
    download('--no-deps', `--no-binary=${Object.keys(SOURCES)}`, ...pinned);
    writeFileSync(stamp, wanted);
  }
  const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
  return names.map((file) => ({ file, bytes: readFileSync(join(folder, file)) }));
}
