// `npm install -g`. Global packages are a project of their own, whose programs are linked into a folder on the PATH.
import { HOME } from '../../../fs/locations.ts';
import type { Process, Task } from '../../../kernel/index.ts';
import { changePackages, type InstallAction } from './install.ts';
import type { NpmOptions } from './options.ts';
import { manifestIn, programsOf } from './package.ts';

export const GLOBAL_DIRECTORY = `${HOME}/.npm/global`;
const BIN = '/usr/local/bin';

export function* changeGlobalPackages(
  proc: Process,
  action: InstallAction,
  args: readonly string[],
  options: NpmOptions,
): Task {
  const { fs } = proc;
  const isOurs = (link: string): boolean =>
    fs.find(link, false)?.type === 'symlink' && fs.readlink(link).startsWith(`${GLOBAL_DIRECTORY}/`);
  fs.mkdirAll(GLOBAL_DIRECTORY);
  yield* changePackages(
    proc,
    action,
    args.length === 0 && action === 'install' ? ['.'] : args,
    options,
    GLOBAL_DIRECTORY,
  );
  for (const name of fs.readdir(BIN)) if (isOurs(`${BIN}/${name}`)) fs.unlink(`${BIN}/${name}`);
  for (const name of Object.keys(manifestIn(fs, GLOBAL_DIRECTORY)?.dependencies ?? {})) {
    for (const program of Object.keys(programsOf(manifestIn(fs, `${GLOBAL_DIRECTORY}/node_modules/${name}`) ?? {}))) {
      if (fs.find(`${BIN}/${program}`, false))
        proc.fail(`${BIN}/${program} exists, so the program of ${name} is not linked`);
      else fs.symlink(`${GLOBAL_DIRECTORY}/node_modules/.bin/${program}`, `${BIN}/${program}`);
    }
  }
}
