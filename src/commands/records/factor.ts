import { defineCommand, type Process, type Task } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

const TRIAL_LIMIT = 10_000;
/** These make the test of primality certain below 3e24. Above that a composite is all but sure to fail it. */
const WITNESSES = [2n, 3n, 5n, 7n, 11n, 13n, 17n, 19n, 23n, 29n, 31n, 37n, 41n, 43n, 47n, 53n, 59n, 61n, 67n, 71n];

export const factor = defineCommand({
  name: 'factor',
  summary: 'Print the prime factors of each number, or of those on standard input.',
  usage: '[NUMBER]...',
  *run(proc, _options, operands) {
    function* show(words: string[]): Task {
      for (const word of words) {
        if (/^ *\+?\d+$/.test(word))
          proc.stdout.print(`${[`${BigInt(word)}:`, ...(yield* factorsOf(proc, BigInt(word)))].join(' ')}\n`);
        else proc.fail(`${quoteArgument(word)} is not a valid positive integer`);
      }
    }
    if (operands.length > 0) return yield* show(operands);
    for (let block = yield* proc.stdin.readLineBlock(); block !== null; block = yield* proc.stdin.readLineBlock()) {
      yield* show(block.match(/[^ \t\n]+/g) ?? []);
    }
  },
});

function* factorsOf(proc: Process, number: bigint): Task<bigint[]> {
  const primes: bigint[] = [];
  let divisor = 2n;
  while (divisor < TRIAL_LIMIT && divisor * divisor <= number) {
    if (number % divisor > 0n) divisor += divisor === 2n ? 1n : 2n;
    else {
      primes.push(divisor);
      number /= divisor;
    }
    if (proc.due()) yield;
  }
  const parts = number > 1n ? [number] : [];
  for (const part of parts) {
    if (part < divisor * divisor || (yield* isPrime(proc, part))) primes.push(part);
    else {
      const found = yield* findDivisor(proc, part);
      parts.push(found, part / found);
    }
  }
  return primes.sort((a, b) => Number(a - b));
}

/** The test of Miller and Rabin. */
function* isPrime(proc: Process, number: bigint): Task<boolean> {
  for (const witness of WITNESSES) {
    let power = 1n;
    for (const bit of (number - 1n).toString(2)) {
      const square = (power * power) % number;
      if (square === 1n && power !== 1n && power !== number - 1n) return false;
      power = bit === '1' ? (square * witness) % number : square;
      if (proc.due()) yield;
    }
    if (power !== 1n) return false;
  }
  return true;
}

/** Pollard's rho, for a composite number. */
function* findDivisor(proc: Process, number: bigint): Task<bigint> {
  for (let shift = 1n; ; shift++) {
    const step = (value: bigint): bigint => (value * value + shift) % number;
    let [slow, fast, common] = [2n, 2n, 1n];
    while (common === 1n) {
      [slow, fast, common] = [step(slow), step(step(fast)), number];
      for (let rest = slow > fast ? slow - fast : fast - slow; rest > 0n; ) [common, rest] = [rest, common % rest];
      if (proc.due()) yield;
    }
    if (common !== number) return common;
  }
}
