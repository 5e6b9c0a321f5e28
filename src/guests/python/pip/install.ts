import { dirName, joinPath, resolvePath } from '../../../fs/paths.ts';
import { CommandError, defineCommand, LimitError, type Process, type Task, UsageError } from '../../../kernel/index.ts';
import { environmentOf } from '../environment.ts';
import { PYTHON_VERSION } from '../layout.ts';
import { findInstalled } from './distribution.ts';
import { applies, parseRequirement, type Requirement } from './requirements.ts';
import { Resolver } from './resolve.ts';
import { isUrl, loadWheel } from './sources.ts';
import { satisfies } from './versions.ts';
import { Wheel } from './wheel.ts';

const DEFAULT_INDEX = 'https://pypi.org/simple';

export const COMMON_OPTIONS = {
  quiet: { short: 'q', repeats: true, help: 'print only errors' },
  unneeded: {
    long: [
      'break-system-packages',
      'disable-pip-version-check',
      'no-cache-dir',
      'no-color',
      'no-input',
      'no-warn-script-location',
      'user',
    ],
    help: 'makes no difference here',
  },
} as const;

export const REQUIREMENT_OPTION = {
  short: 'r',
  value: 'FILE',
  repeats: true,
  help: 'take the packages that FILE lists',
} as const;

/** The lines of a requirements file, and of those that it includes. */
export function readRequirements(proc: Process, path: string, depth = 0): string[] {
  if (depth > proc.limits.syntaxDepth) throw new LimitError(proc.limits, 'syntaxDepth');
  const text = proc.fs.readText(path).replace(/^\uFEFF|\\\r?\n/g, '');
  return text.split('\n').flatMap((raw) => {
    const line = raw.replace(/(^|\s)#.*/, '').trim();
    const included = /^(?:-r|--requirement)[\s=]*(.+)/.exec(line)?.[1];
    if (included)
      return readRequirements(proc, included.startsWith('/') ? included : joinPath(dirName(path), included), depth + 1);
    if (/(^|\s)--?[a-z]/.test(line))
      throw new CommandError(`${path}: options other than -r are not supported in this file: ${line}`);
    return line ? [line] : [];
  });
}

function* readWishes(
  proc: Process,
  items: readonly string[],
): Task<{ requirements: Requirement[]; wheels: Map<string, Wheel> }> {
  const requirements: Requirement[] = [];
  const wheels = new Map<string, Wheel>();
  for (const item of items) {
    const [, location, extras = ''] = /^(?:[\w.-]+\s*@\s*)?(.+\.whl(?:#\S*)?)(\[.*\])?$/.exec(item) ?? [];
    if (location) {
      const wheel = yield* loadWheel(proc, location);
      wheels.set(wheel.name, wheel);
      requirements.push(parseRequirement(wheel.name + extras));
    } else if (isUrl(item) || /^[./]|^git\+|\.(tar\.gz|zip)$/.test(item)) {
      throw new CommandError(
        `cannot build ${item}: only wheels can be installed here. To import a local project, put it on PYTHONPATH`,
      );
    } else requirements.push(parseRequirement(item));
  }
  // pip itself is part of the sandbox.
  return {
    requirements: requirements.filter((requirement) => applies(requirement) && requirement.name !== 'pip'),
    wheels,
  };
}

export const install = defineCommand({
  name: 'pip install',
  summary: 'Install pure-Python wheels, from files or from an index, with their dependencies.',
  usage: '[OPTION]... [REQUIREMENT | WHEEL]...',
  options: {
    ...COMMON_OPTIONS,
    requirement: REQUIREMENT_OPTION,
    editable: { short: 'e', value: 'PATH', repeats: true, help: 'not possible here: it needs a build' },
    upgrade: { short: 'U', help: 'take the newest version of each named package' },
    forceReinstall: { help: 'install even what is installed' },
    noDeps: { help: 'leave out dependencies' },
    pre: { help: 'take pre-releases too' },
    dryRun: { help: 'only say what would be installed' },
    target: { short: 't', value: 'DIR', help: 'install into DIR' },
    indexUrl: { short: 'i', value: 'URL', help: 'use this index, and not PIP_INDEX_URL or PyPI' },
    extraIndexUrl: { value: 'URL', repeats: true, help: 'use this index too' },
    noIndex: { help: 'use no index' },
    findLinks: { short: 'f', value: 'PLACE', repeats: true, help: 'look for wheels in this folder or page too' },
  },
  missing: ['--constraint', '--no-binary', '--prefix', '--require-hashes', '--root'],
  usageStatus: 2,
  *run(proc, options, operands) {
    const { fs, env } = proc;
    const { editable, requirement, indexUrl = env.get('PIP_INDEX_URL') ?? DEFAULT_INDEX } = options;
    if (operands.length + editable.length + requirement.length === 0)
      throw new UsageError('give at least one requirement to install');
    const say = (line: string): void => proc.stdout.print(options.quiet ? '' : `${line}\n`);
    const target = options.target && resolvePath(fs.getcwd(), options.target);
    const environment = { ...environmentOf(proc), ...(target && { packages: target, scripts: `${target}/bin` }) };
    const installed = findInstalled(fs, environment);
    const items = [
      ...editable.map((path) => resolvePath(fs.getcwd(), path)),
      ...operands,
      ...requirement.flatMap((path) => readRequirements(proc, path)),
    ];
    const picks = yield* new Resolver(proc, {
      ...(yield* readWishes(proc, items)),
      installed: options.forceReinstall ? new Map() : installed,
      indexes: options.noIndex ? [] : [indexUrl, ...options.extraIndexUrl],
      links: options.findLinks,
      upgrade: options.upgrade,
      prereleases: options.pre,
      withDependencies: !options.noDeps,
    }).resolve();

    const wheels = picks.filter((pick) => pick instanceof Wheel);
    for (const pick of picks) {
      const { name, version, label } = pick;
      const python = pick.field('Requires-Python');
      if (!satisfies(PYTHON_VERSION, python))
        throw new CommandError(`${label} requires Python ${python}, and this is ${PYTHON_VERSION}`);
      say(
        pick instanceof Wheel
          ? `Collecting ${name}`
          : `Requirement already satisfied: ${name} in ${environment.packages} (${version})`,
      );
    }
    if (wheels.length === 0) return;
    for (const wheel of options.dryRun ? [] : wheels) {
      installed.get(wheel.name)?.uninstall(fs, environment);
      wheel.install(fs, environment);
    }
    say(
      `${options.dryRun ? 'Would install' : 'Successfully installed'} ${wheels
        .map(({ label }) => label)
        .sort()
        .join(' ')}`,
    );
  },
});
