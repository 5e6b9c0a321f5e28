import { expect, test } from 'vitest';
import { formatFloat, formatInteger } from '../../src/text/printf.ts';

test.each([
  ['%.0f', 2.5, '2'],
  ['%.2f', 0.125, '0.12'],
  ['%.2f', 2.675, '2.67'],
  ['%.1f', 1e22, '10000000000000000000000.0'],
  ['%+08.2f', -1.5, '-0001.50'],
  ['%.1e', 125, '1.2e+02'],
  ['%.0e', 9.5, '1e+01'],
  ['%g', 100_000, '100000'],
  ['%g', 1e6, '1e+06'],
  ['%g', 10.5, '10.5'],
  ['%g', 100.0000001, '100'],
  ['%G', 1.5e-10, '1.5E-10'],
  ['%#g', 1, '1.00000'],
  ['%g', 0, '0'],
  ['%a', 1.5, '0x1.8p+0'],
  ['%05f', -Infinity, ' -inf'],
  ['%#x', 255, '0xff'],
  ['%u', -1, '18446744073709551615'],
  ['%-6.3d', -7, '-007  '],
  ['%.0d', 0, ''],
])('%s of %s', (format, value, text) => {
  const [, flags, width, precision, letter] = /%([-+ #0]*)(\d+)?(?:\.(\d+))?(.)/.exec(format);
  const conversion = { flags, width: width && Number(width), precision: precision && Number(precision), letter };
  expect(('dux'.includes(letter) ? formatInteger : formatFloat)(conversion, value)).toBe(text);
});
