import { type OptionValues, wholeNumber } from '../../../kernel/index.ts';

const KINDS = ['dev', 'optional', 'peer'] as const;

export const OPTIONS = {
  saveProd: { short: 'P', help: 'save to dependencies' },
  saveDev: { short: 'D', help: 'save to devDependencies' },
  saveOptional: { short: 'O', help: 'save to optionalDependencies' },
  savePeer: { help: 'save to peerDependencies' },
  saveExact: { short: 'E', help: 'save the version, not a range' },
  noSave: { help: 'change neither package.json nor the lock file' },
  noPackageLock: { help: 'write no lock file' },
  packageLockOnly: { help: 'leave node_modules as it is' },
  global: { short: 'g', help: 'install for the whole sandbox' },
  omit: { value: 'KIND', choices: KINDS, repeats: true, help: 'leave out dev, optional or peer dependencies' },
  include: { value: 'KIND', choices: KINDS, repeats: true, help: 'install them all the same' },
  production: { help: 'leave out dev dependencies' },
  legacyPeerDeps: { help: 'pay no heed to peer dependencies' },
  force: { short: 'f', help: 'go on despite a conflict of peers, or changes in git' },
  registry: { value: 'URL', help: 'take packages from URL' },
  workspace: { short: 'w', value: 'NAME', repeats: true, help: 'act on this workspace' },
  workspaces: { long: ['workspaces', 'ws'], help: 'act on all workspaces' },
  includeWorkspaceRoot: { help: 'and on the root' },
  prefix: { short: 'C', value: 'DIRECTORY', help: 'work in DIRECTORY' },
  all: { short: 'a', help: 'list the whole tree' },
  depth: { value: 'N', parse: wholeNumber('depth'), help: 'list N levels below the first' },
  json: { help: 'print JSON, and take the values of pkg set as JSON' },
  dryRun: { help: 'pack, but write no tarball' },
  packDestination: { value: 'DIRECTORY', help: 'put the tarball into DIRECTORY' },
  noGitTagVersion: { help: 'make no commit or tag for a new version' },
  allowSameVersion: { help: 'accept the present version as the new one' },
  preid: { value: 'NAME', help: 'name a prerelease' },
  message: { short: 'm', value: 'TEXT', default: '%s', help: "the commit's message, with %s for the version" },
  package: { value: 'SPEC', repeats: true, help: 'for exec: take the program from this package' },
  yes: { short: 'y', help: 'take the defaults for init' },
  silent: { short: 's', help: 'print only what the scripts print' },
  ifPresent: { help: 'accept a missing script' },
  ignoreScripts: { help: 'leave out install scripts, and pre and post scripts' },
  v: { short: 'v', long: false, help: 'print the version of npm that it follows' },
} as const;

export type NpmOptions = OptionValues<typeof OPTIONS>;

/** Options that are accepted and ignored: they ask for what this npm does anyway, or tune what it does not have. */
export const WITHOUT_EFFECT =
  /^(-S|-q|--(save|quiet|verbose|foreground-scripts|prefer-(off|on)line|no-(audit|fund|progress|color|update-notifier)|(audit|fund|progress|color)=false|loglevel=\w+))$/;
