import { defineCommand, forEachInput } from '../../kernel/index.ts';

const rotateAndAdd = (total: number, byte: number): number => ((total >> 1) + ((total & 1) << 15) + byte) & 0xffff;
const add = (total: number, byte: number): number => (total + byte) >>> 0;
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
        total = block.reduce(sysv ? add : rotateAndAdd, total);
        size += block.length;
      }
      const figures = sysv
        ? `${foldHalves(foldHalves(total))} ${Math.ceil(size / 512)}`
        : `${String(total).padStart(5, '0')} ${String(Math.ceil(size / 1024)).padStart(5)}`;
      proc.stdout.print(`${figures}${operands.length > 0 ? ` ${input.name}` : ''}\n`);
    });
  },
});
