import { defineCommand, forEachInput } from '../../kernel/index.ts';

function extendBsd(before: number, bytes: Uint8Array): number {
  let total = before;
  for (let at = 0; at < bytes.length; at++) total = ((total >> 1) + (total << 15) + bytes[at]) & 0xffff;
  return total;
}

function extendSysv(before: number, bytes: Uint8Array): number {
  let total = before | 0;
  for (let at = 0; at < bytes.length; at++) total = (total + bytes[at]) | 0;
  return total;
}

const foldHalves = (total: number): number => (total & 0xffff) + (total >>> 16);

export const sum = defineCommand({
  name: 'sum',
  summary: "Print each file's 16-bit checksum and its size in blocks.",
  options: {
    bsd: { short: 'r', long: false, group: 'algorithm', help: "use BSD's sum and blocks of 1024 bytes: the default" },
    sysv: { short: 's', group: 'algorithm', help: "use System V's sum and blocks of 512 bytes" },
  },
  *run(proc, { sysv }, operands) {
    yield* forEachInput(proc, operands, function* (input) {
      let [total, size] = [0, 0];
      for (let block = yield* input.read(); block; block = yield* input.read()) {
        total = sysv ? extendSysv(total, block) : extendBsd(total, block);
        size += block.length;
      }
      const figures = sysv
        ? `${foldHalves(foldHalves(total))} ${Math.ceil(size / 512)}`
        : `${String(total).padStart(5, '0')} ${String(Math.ceil(size / 1024)).padStart(5)}`;
      proc.stdout.print(`${figures}${operands.length > 0 ? ` ${input.name}` : ''}\n`);
    });
  },
});
