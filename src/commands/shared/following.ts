import type { Following } from '../../fs/walk.ts';

/** Which symbolic links a walk follows, given whether -L and -H are in effect. */
export function followingFor(all: boolean, operands: boolean): Following {
  if (all) return 'all';
  return operands ? 'operands' : 'none';
}
