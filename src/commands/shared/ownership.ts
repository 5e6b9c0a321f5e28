// Modes, users and groups as command lines give them.
import { USER_ID } from '../../fs/inode.ts';
import { type ModeChange, ownerName, parseMode } from '../../fs/modes.ts';
import { CommandError } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

export function readMode(text: string): ModeChange {
  const change = parseMode(text);
  if (!change) throw new CommandError(`invalid mode ${quoteArgument(text)}`);
  return change;
}

/** The id of a user or group, from its name or number. */
export const findOwner = (text: string): number | undefined =>
  /^\+?\d+$/.test(text) ? Number(text) : [0, USER_ID].find((id) => ownerName(id) === text);
