// Counts and sizes, as people write them.

const PREFIXES = 'KMGTPEZY';

/** Reads a count with GNU's suffixes: `b` is 512, `K` and `KiB` are 1024, `KB` is 1000. */
export function parseSize(text: string): number | undefined {
  const match = /^\s*\+?(\d*)(?:(b)|([kKmMGTPEZY])(iB|B)?)?$/.exec(text);
  if (!match) return undefined;
  const [, digits, blocks, prefix, unit] = match;
  if (!digits && !blocks && !prefix) return undefined;
  const power = prefix ? PREFIXES.indexOf(prefix.toUpperCase()) + 1 : 0;
  return Number(digits || 1) * (blocks ? 512 : (unit === 'B' ? 1000 : 1024) ** power);
}

/** A size as `ls -h` and `du -h` show it: rounded up, with one decimal below 10. */
export function humanSize(bytes: number, base: 1000 | 1024 = 1024): string {
  if (bytes < base) return String(bytes);
  for (let power = 1; ; power++) {
    const scaled = bytes / base ** power;
    const rounded = scaled < 10 ? Math.ceil(scaled * 10) / 10 : Math.ceil(scaled);
    if (rounded >= base && power < PREFIXES.length) continue;
    return rounded.toFixed(rounded < 10 ? 1 : 0) + (base === 1000 && power === 1 ? 'k' : PREFIXES[power - 1]);
  }
}

/** As `parseSize`, but `0x10` and `020` are hexadecimal and octal, as in C. */
export const parseOffset = (text: string): number | undefined =>
  /^0(x[\da-f]+|[0-7]+)$/i.test(text) ? Number(text.replace(/^0(?=\d)/, '0o')) : parseSize(text);

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
