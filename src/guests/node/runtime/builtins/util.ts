import { format, formatWithOptions, inspect, stripVTControlCharacters } from 'node-inspect-extracted';
import port from 'util/util.js';
import { TextDecoder, TextEncoder } from '../standards/encoding.ts';
import { parseArgs } from './parse-args.ts';

const portsPromisify = port.promisify;
const custom = Symbol.for('nodejs.util.promisify.custom');

const promisify = (original: (() => unknown) & { [custom]?: unknown }): unknown =>
  original?.[custom] ?? portsPromisify(original);

Object.assign(port.types, { isPromise: (value: unknown) => value instanceof Promise });

/** The port itself is amended, so that the port of `assert` words its messages with the newer `inspect` too. */
export const util = Object.assign(port, {
  inspect,
  format,
  formatWithOptions,
  stripVTControlCharacters,
  parseArgs,
  promisify: Object.assign(promisify, { custom }),
  TextDecoder,
  TextEncoder,
});
