// `npm pack`.
import { gzipSync } from 'fflate';
import { BLOCK, encodeMember, paddingAfter, TYPES } from '../../../commands/shared/archives/tar-format.ts';
import type { Files } from '../../../fs/files.ts';
import { joinPath } from '../../../fs/paths.ts';
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import type { NpmOptions } from './options.ts';
import { type Package, programsOf } from './package.ts';
import { runEvents } from './scripts.ts';
import { integrityOf } from './tarball.ts';

/** npm gives every file this time, so that the same files make the same tarball. */
const FIXED_TIME = Date.UTC(1985, 9, 26, 8, 15);
const NEVER =
  /(^|\/)(\.git|\.svn|\.hg|CVS|\.npmrc|\.npmignore|\.gitignore|\.DS_Store|\._[^/]*|\.[^/]*\.swp|npm-debug\.log|[^/]*\.orig)$|^(node_modules|package-lock\.json|yarn\.lock|pnpm-lock\.yaml)$/;
const ALWAYS = /^(package\.json|(readme|copying|licen[sc]e)(\.[^/]*)?)$/i;

/** The rules of one folder, which match paths below it. */
type Layer = readonly [prefix: string, rules: IgnoreRules];

const isIgnored = (layers: readonly Layer[], path: string, isDirectory: boolean): boolean =>
  layers.reduce((verdict, [prefix, rules]) => {
    const rule = rules.match(path.slice(prefix.length), isDirectory);
    return rule ? !rule.negated : verdict;
  }, false);

function listFiles(fs: Files, { directory, manifest }: Package): string[] {
  const patterns = Array.isArray(manifest.files) ? (manifest.files as string[]) : undefined;
  const anchored = patterns?.map((pattern) => pattern.replace(/^(!?)(\.?\/)?/, '$1/').replace(/\/\*$/, '/**'));
  const listed = anchored && new IgnoreRules(anchored.join('\n'), { braces: true });
  const required = [manifest.main, ...Object.values(programsOf(manifest))].map((path) =>
    String(path).replace(/^\.\//, ''),
  );

  function visit(prefix: string, outer: readonly Layer[], isListed: boolean): string[] {
    const folder = joinPath(directory, prefix);
    const rulesFile = ['.npmignore', '.gitignore'].map((name) => joinPath(folder, name)).find((path) => fs.find(path));
    // With `files`, the rules at the top do not count.
    const layers =
      rulesFile && (prefix || !listed) ? [...outer, [prefix, new IgnoreRules(fs.readText(rulesFile))] as const] : outer;
    return fs.readdir(folder).flatMap((name) => {
      const [path, { type }] = [prefix + name, fs.lstat(joinPath(folder, name))];
      const rule = listed?.match(path, type === 'directory');
      const isIn = rule ? !rule.negated : isListed;
      if (NEVER.test(path)) return [];
      if (type === 'file' && ALWAYS.test(path)) return [path];
      if (isIgnored(layers, path, type === 'directory')) return [];
      if (type === 'directory') return visit(`${path}/`, layers, isIn);
      return type === 'file' && isIn ? [path] : [];
    });
  }

  const present = required.filter(
    (path) => !path.split('/').includes('..') && fs.find(joinPath(directory, path), false)?.type === 'file',
  );
  return [...new Set([...visit('', [], !listed), ...present])].sort();
}

export function* pack(proc: Process, found: Package, options: NpmOptions): Task<object> {
  const { fs } = proc;
  const { name, version } = found.manifest;
  if (!name || !version) throw new CommandError('Invalid package, must have name and version');
  yield* runEvents(proc, found, ['prepack', 'prepare'], options);
  const files = listFiles(fs, found).map((path) => {
    const file = joinPath(found.directory, path);
    return { path, bytes: fs.readFile(file), mode: fs.stat(file).mode & 0o100 ? 0o755 : 0o644 };
  });
  const blocks = files.flatMap(({ path, bytes, mode }) => {
    const member = {
      name: `package/${path}`,
      type: TYPES.file,
      mode,
      uid: 0,
      gid: 0,
      size: bytes.length,
      mtimeMs: FIXED_TIME,
      linkName: '',
      user: '',
      group: '',
    };
    return [encodeMember(member, 'pax'), bytes, new Uint8Array(paddingAfter(bytes.length))];
  });
  const tarball = gzipSync(concatBytes([...blocks, new Uint8Array(2 * BLOCK)]), { mtime: 0 });
  const filename = `${name.replace('@', '').replace('/', '-')}-${version}.tgz`;
  if (!options.dryRun) fs.writeFile(joinPath(options.packDestination ?? '.', filename), tarball);
  yield* runEvents(proc, found, ['postpack'], options);
  if (!options.json && !options.silent)
    proc.printError(files.map(({ path, bytes }) => `npm notice ${bytes.length}B ${path}\n`).join(''));
  if (!options.json) proc.stdout.print(`${filename}\n`);
  const integrity = yield* proc.await(integrityOf(tarball));
  const listing = files.map(({ path, bytes, mode }) => ({ path, size: bytes.length, mode }));
  return {
    id: `${name}@${version}`,
    name,
    version,
    size: tarball.length,
    integrity,
    filename,
    files: listing,
    entryCount: files.length,
  };
}
