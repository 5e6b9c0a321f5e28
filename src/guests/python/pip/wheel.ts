import { unzipSync } from 'fflate';
import type { Files } from '../../../fs/files.ts';
import { dirName, relativePath } from '../../../fs/paths.ts';
import { CommandError, LimitError, type Process } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { type Environment, writeFileWithParents } from '../environment.ts';
import { Distribution } from './distribution.ts';
import { normalize } from './requirements.ts';
import { isVersion } from './versions.ts';

export interface WheelName {
  readonly name: string;
  readonly version: string;
  /** Whether it is for any Python 3 on any machine. */
  readonly isPure: boolean;
}

export function parseWheelName(file: string): WheelName | undefined {
  const [, name, version, python, platform] =
    /^([^-]+)-([^-]+)(?:-\d[^-]*)?-([^-]+)-([^-]+-[^-]+)\.whl$/.exec(file) ?? [];
  if (!name || !isVersion(version)) return undefined;
  return { name: normalize(name), version, isPure: platform === 'none-any' && /\bpy3/.test(python) };
}

/** A `#!` line cannot hold a path with a space, so there the shell starts the interpreter. */
const shebang = (interpreter: string): string =>
  /\s/.test(interpreter) ? `#!/bin/sh\n'''exec' "${interpreter}" "$0" "$@"\n' '''` : `#!${interpreter}`;

const launcher = (interpreter: string, module: string, attribute: string): string =>
  `${shebang(interpreter)}\nimport sys\nfrom ${module} import ${attribute.split('.')[0]}\n\nif __name__ == "__main__":\n    sys.exit(${attribute}())\n`;

function unpack(proc: Process, file: string, bytes: Uint8Array): Map<string, Uint8Array> {
  try {
    const files = unzipSync(bytes, {
      filter({ name, originalSize }) {
        proc.reserve(originalSize);
        return !name.endsWith('/');
      },
    });
    return new Map(Object.entries(files));
  } catch (error) {
    if (error instanceof LimitError) throw error;
    throw new CommandError(`${file} is not a valid wheel: ${(error as Error).message}`);
  }
}

export class Wheel extends Distribution {
  readonly #files: ReadonlyMap<string, Uint8Array>;
  readonly #info: string;

  constructor(proc: Process, file: string, bytes: Uint8Array) {
    const files = unpack(proc, file, bytes);
    const metadata = [...files].find(([path]) => /^[^/]+\.dist-info\/METADATA$/.test(path));
    if (!metadata) throw new CommandError(`${file} is not a valid wheel: it has no METADATA`);
    const stray = [...files.keys()].find((path) => /^\/|(^|\/)\.\.(\/|$)/.test(path));
    if (stray) throw new CommandError(`${file} has a file that would land outside its folder: ${stray}`);
    super(decode(metadata[1]));
    this.#files = files;
    this.#info = dirName(metadata[0]);
  }

  install(fs: Files, { packages, scripts, interpreter }: Environment): void {
    const record = `${packages}/${this.#info}/RECORD`;
    const written = new Set([record]);
    const write = (path: string, data: string | Uint8Array, mode?: number): void => {
      writeFileWithParents(fs, path, data, mode);
      written.add(path);
    };
    try {
      for (const [path, bytes] of this.#files) {
        const [, scheme, rest = path] = /^[^/]+\.data\/(\w+)\/(.*)/.exec(path) ?? [];
        if (scheme === 'scripts')
          write(
            `${scripts}/${rest}`,
            decode(bytes).replace(/^#!python.*/, () => shebang(interpreter)),
            0o777,
          );
        else write(`${scheme === 'data' || scheme === 'headers' ? dirName(scripts) : packages}/${rest}`, bytes);
      }
      for (const [, name, module, attribute] of this.#entryPoints())
        write(`${scripts}/${name}`, launcher(interpreter, module, attribute), 0o777);
      write(`${packages}/${this.#info}/INSTALLER`, 'pip\n');
      const paths = [...written].map((path) => relativePath(packages, path));
      write(
        record,
        paths.map((path) => `${/[",]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path},,\n`).join(''),
      );
    } catch (error) {
      // Half a package would pass for an installed one.
      for (const path of written) if (fs.find(path, false)) fs.unlink(path);
      throw error;
    }
  }

  #entryPoints(): RegExpExecArray[] {
    const text = decode(this.#files.get(`${this.#info}/entry_points.txt`) ?? new Uint8Array());
    return text
      .split(/^\[/m)
      .filter((section) => /^(console|gui)_scripts\]/.test(section))
      .flatMap((section) => [...section.matchAll(/^\s*(\w[\w.+-]*)\s*=\s*([\w.]+)\s*:\s*([\w.]+)/gm)]);
  }
}
