import type { PolicyRule } from '../../sandbox/index.ts';

export interface GuardRule extends PolicyRule {
  /** Leave the decision to `approve`. Without an approval the rule refuses. */
  readonly ask?: boolean;
}

const RECURSIVE = '-[a-zA-Z]*[rR][a-zA-Z]*|--r[a-z]*';
const SYSTEM = '/(\\*|(bin|dev|etc|usr)(/\\*)?)?';
const HOME = '/home(/\\*|/user(/\\.?\\*)?)?';
const DISK = '/dev/(sd|hd|vd|xvd|nvme|mmcblk|disk).*';

/** What every profile refuses. */
export const DESTRUCTIVE_RULES: readonly GuardRule[] = [
  { command: 'rm', arguments: [RECURSIVE], path: SYSTEM, reason: 'it would delete the root or a system folder' },
  { command: 'rm', arguments: [RECURSIVE], path: HOME, reason: 'it would wipe the home folder' },
  { command: 'sudo', arguments: ['(.*/)?rm', RECURSIVE], reason: 'it would delete recursively as root' },
  {
    command: 'find',
    arguments: ['-delete'],
    unlessArguments: ['-(i?name|i?path|i?regex|empty|size|newer|[acm](time|min))'],
    path: `${SYSTEM}|${HOME}`,
    reason: 'it would wipe the root or the home folder',
  },
  {
    command: 'chmod|chown|chgrp',
    arguments: ['-[a-zA-Z]*R[a-zA-Z]*|--rec[a-z]*'],
    path: SYSTEM,
    reason: 'it would change every file of the system',
  },
  { command: 'mkfs(\\..*)?|wipefs', reason: 'it would erase a disk' },
  { command: 'dd', arguments: [`of=${DISK}`], reason: 'it would overwrite a disk' },
  { redirect: DISK, reason: 'it would overwrite a disk' },
];

/** What the `strict` profile refuses on top of those. */
export const STRICT_RULES: readonly GuardRule[] = [
  { command: 'rm', arguments: [RECURSIVE], reason: 'recursive rm is not allowed' },
  {
    command: '(ba|da|k|z)?sh|python[0-9.]*|node|perl|ruby|php',
    piped: true,
    reason: 'piping into a shell or interpreter is not allowed',
  },
  { command: 'sudo', reason: 'sudo is not allowed' },
  { command: 'shutdown|reboot', reason: 'shutting down or rebooting is not allowed' },
  { command: 'printenv', reason: 'printenv is not allowed' },
  { command: 'curl', arguments: ['-[sSLfkiv]*d.*|--data.*|--json'], reason: 'sending data with curl is not allowed' },
  { redirect: '/(etc|usr)(/.*)?', reason: 'redirecting into /etc or /usr is not allowed' },
  { redirect: '/dev/null', reason: 'redirecting into /dev/null is not allowed' },
];
