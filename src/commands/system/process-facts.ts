// How ps, pgrep and their kin see processes.
import { USER_ID } from '../../fs/inode.ts';
import { type Process, UsageError } from '../../kernel/index.ts';
import { findOwner } from '../shared/ownership.ts';

/** Linux keeps this much of a program's name. */
const NAME_LENGTH = 15;

export const allProcesses = ({ kernel }: Process): Process[] => kernel.processes.values();
export const shortName = ({ title }: Process): string => title.slice(0, NAME_LENGTH);
export const commandLine = ({ argv }: Process): string => argv.join(' ').replaceAll('\n', ' ');
export function stateOf({ stopped, state }: Process): string {
  if (stopped) return 'T';
  return state === 'parked' ? 'S' : 'R';
}
export const terminalOf = ({ call }: Process): string => (call.terminal ? 'pts/0' : '?');

export const readList = (text: string): string[] => text.trim().split(/[\s,]+/);

export function readIds(text: string): number[] {
  if (!/^\s*\d+([\s,]+\d+)*\s*$/.test(text)) throw new UsageError(`not a list of process ids: '${text}'`);
  return readList(text).map(Number);
}

/** Whether a list of users or groups names the one that all processes belong to. */
export function namesUser(text: string): boolean {
  const ids = readList(text).map(findOwner);
  if (ids.includes(undefined)) throw new UsageError(`invalid user name: ${text}`);
  return ids.includes(USER_ID);
}
