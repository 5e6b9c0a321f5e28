import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { encode } from '../../../text/codec.ts';
import { NO_OID } from '../store/objects.ts';
import { sha1AtOnce } from '../store/sha1.ts';
import { defineSubcommand } from '../subcommand.ts';

const reverseBytes = (hex: string): string => bytesToHex(hexToBytes(hex).reverse());

export const patchId = defineSubcommand({
  name: 'patch-id',
  summary: 'Print an id for each patch on standard input, which is the same for its copies.',
  needs: 'nothing',
  operands: [0, 0],
  options: { stable: { help: 'give the same id whatever the order of the files' } },
  defaults: { stable: 'patchid.stable' },
  *run(repo, { stable }) {
    for (const part of (yield* repo.proc.stdin.readAllText()).split(/^(?=(?:commit |From )?[\da-f]{40}\b)/m)) {
      const files = part
        .replace(/^-- \n.*/ms, '')
        .split(/^(?=diff )/m)
        .filter((text) => text.startsWith('diff '));
      const texts = files.map((text) => text.replace(/^(index |@@ |\\ ).*/gm, '').replace(/\s/g, ''));
      // The ids of the files are added up as numbers whose lowest byte comes first.
      const sum = (stable ? texts : [texts.join('')]).reduce(
        (total, text) => total + BigInt(`0x${reverseBytes(sha1AtOnce(encode(text)))}`),
        0n,
      );
      const id = reverseBytes(BigInt.asUintN(160, sum).toString(16).padStart(40, '0'));
      if (files.length > 0) repo.print(`${id} ${/^(?:\w+ )?([\da-f]{40})/.exec(part)?.[1] ?? NO_OID}\n`);
    }
  },
});
