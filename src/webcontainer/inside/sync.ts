// The container's half of each round of file exchange.
import { readFileSync, writeFileSync } from 'node:fs';
import { type AgreedStamps, exchange } from '../../fs/exchange.ts';
import { FRAMES, HELPERS, KEYS, packEdits, unpackEdits } from '../wire.ts';
import { ContainerSide } from './container-side.ts';
import { onKeys, printFrame } from './terminal.ts';

const MAILBOX = `${HELPERS}/edits`;
const agreed: AgreedStamps = new Map();
const side = new ContainerSide(agreed);

onKeys((key) => {
  if (key !== KEYS.exchange) return;
  writeFileSync(MAILBOX, packEdits(exchange(side, agreed, unpackEdits(readFileSync(MAILBOX)).edits)));
  printFrame(FRAMES.done);
});
printFrame(FRAMES.ready);
