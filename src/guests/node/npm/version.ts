// `npm version`.
import type { ReleaseType } from 'semver';
import increment from 'semver/functions/inc.js';
import valid from 'semver/functions/valid.js';
import { joinPath, relativePath, upwardsFrom } from '../../../fs/paths.ts';
import { CommandError, createPipe, Input, type Process, type Task } from '../../../kernel/index.ts';
import type { NpmOptions } from './options.ts';
import { formatLike, type Package, readManifest } from './package.ts';
import { runEvents } from './scripts.ts';
import type { Project } from './workspaces.ts';

/** Gives what git prints. */
function* git(proc: Process, cwd: string, ...args: string[]): Task<string> {
  const { reader, writer } = createPipe();
  const output = new Input(proc, proc.adopt(reader), '-');
  const child = proc.spawn(['git', ...args], { cwd, stdout: writer });
  const text = yield* output.readAllText();
  const status = yield* proc.wait(child);
  if (status !== 0) throw new CommandError(`git ${args[0]} failed`, status);
  return text;
}

/** Gives the files that it has changed. */
function writeVersion({ fs }: Process, { root }: Project, { directory }: Package, version: string): string[] {
  const [manifestPath, lockPath] = [joinPath(directory, 'package.json'), joinPath(root.directory, 'package-lock.json')];
  fs.writeFile(manifestPath, formatLike(fs, manifestPath, { ...readManifest(fs, manifestPath), version }));
  if (!fs.find(lockPath)) return [manifestPath];
  const lock = readManifest(fs, lockPath) as { packages?: Record<string, object> };
  const isRoot = directory === root.directory;
  for (const holder of [isRoot && lock, lock.packages?.[isRoot ? '' : relativePath(root.directory, directory)]])
    Object.assign(holder || {}, { version });
  fs.writeFile(lockPath, formatLike(fs, lockPath, lock));
  return [manifestPath, lockPath];
}

export function* changeVersion(
  proc: Process,
  project: Project,
  found: Package,
  wanted: string,
  options: NpmOptions,
): Task {
  const { directory, manifest } = found;
  const version =
    valid(wanted, true) ?? increment(manifest.version ?? '0.0.0', wanted as ReleaseType, true, options.preid);
  if (!version) throw new CommandError(`Invalid version: ${wanted}`);
  if (version === manifest.version && !options.allowSameVersion) throw new CommandError('Version not changed');
  const usesGit =
    !options.noGitTagVersion &&
    found === project.root &&
    upwardsFrom(directory).some((above) => proc.fs.find(joinPath(above, '.git')));
  if (usesGit && !options.force && (yield* git(proc, directory, 'status', '--porcelain', '-uno')) !== '')
    throw new CommandError('Git working directory not clean.');
  yield* runEvents(proc, found, ['preversion'], options);
  const changed = writeVersion(proc, project, found, version);
  const bumped = { directory, manifest: { ...manifest, version } };
  yield* runEvents(proc, bumped, ['version'], options);
  if (usesGit) {
    const message = options.message.replaceAll('%s', version);
    const ignored = yield* git(
      proc,
      directory,
      'ls-files',
      '--others',
      '--ignored',
      '--exclude-standard',
      '--',
      ...changed,
    );
    yield* git(
      proc,
      directory,
      'add',
      '--',
      ...changed.filter((path) => !ignored.split('\n').includes(relativePath(directory, path))),
    );
    yield* git(proc, directory, 'commit', '-m', message);
    yield* git(proc, directory, 'tag', '-m', message, `v${version}`);
  }
  yield* runEvents(proc, bumped, ['postversion'], options);
  proc.stdout.print(`${found === project.current ? '' : `${manifest.name}\n`}v${version}\n`);
}
