import type { Files } from '../../fs/files.ts';
import { dirName, resolvePath } from '../../fs/paths.ts';
import type { Process } from '../../kernel/index.ts';
import { searchPath } from '../../kernel/programs.ts';
import { LOCAL_PREFIX, sitePackages } from './layout.ts';

/** The paths of a virtual environment, or of /usr/local. */
export interface PythonEnvironment {
  readonly packages: string;
  readonly scripts: string;
  readonly interpreter: string;
}

export const environmentAt = (prefix: string): PythonEnvironment => ({
  packages: sitePackages(prefix),
  scripts: `${prefix}/bin`,
  interpreter: prefix === LOCAL_PREFIX ? '/usr/bin/python3' : `${prefix}/bin/python`,
});

/** The environment that a command belongs to. As in CPython, the path of the program decides, and not VIRTUAL_ENV. */
export function environmentOf({ argv: [program], fs, env }: Process): PythonEnvironment {
  const path = program.includes('/') ? program : searchPath(fs, program, env.get('PATH'));
  const prefix = path && dirName(dirName(resolvePath(fs.getcwd(), path)));
  return environmentAt(prefix && fs.find(`${prefix}/pyvenv.cfg`) ? prefix : LOCAL_PREFIX);
}

export function writeFileWithParents(fs: Files, path: string, data: string | Uint8Array, mode?: number): void {
  fs.mkdirAll(dirName(path));
  if (fs.find(path, false)) fs.unlink(path);
  fs.writeFile(path, data, mode);
}
