import { encodeMember, paddingAfter, TYPES } from '../../src/commands/shared/archives/tar-format.ts';
import { concatBytes } from '../../src/text/bytes.ts';
import { encode } from '../../src/text/codec.ts';

const OWNED = { mode: 0o644, uid: 0, gid: 0, mtimeMs: 0, user: '', group: '', linkName: '' };

export const tarOf = (members, format = 'gnu') =>
  concatBytes(
    members.flatMap(({ text = '', ...member }) => [
      encodeMember({ ...OWNED, type: TYPES.file, size: text.length, ...member }, format),
      encode(text),
      new Uint8Array(paddingAfter(text.length)),
    ]),
  );
