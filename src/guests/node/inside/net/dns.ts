// `dns`. A sandbox knows only its own addresses: a socket takes any other host by its name.
import { isLoopback } from '../../../../kernel/net/rules.ts';
import { codedError, withMissing } from '../errors.ts';
import { withCallback } from '../loop.ts';
import { isIP } from './index.ts';

type Options = number | { readonly family?: number; readonly all?: boolean } | undefined;

const QUERIES = `Resolver lookupService reverse getServers setServers resolve resolve4 resolve6 resolveAny resolveCaa resolveCname
  resolveMx resolveNaptr resolveNs resolvePtr resolveSoa resolveSrv resolveTxt`;

function find(hostname: string, options: Options) {
  const { family, all = false } = typeof options === 'number' ? { family: options } : (options ?? {});
  if (!isIP(hostname) && !isLoopback(hostname)) {
    const error = codedError('ENOTFOUND', `getaddrinfo ENOTFOUND ${hostname} (a sandbox looks up no outside names)`);
    throw Object.assign(error, { errno: -3008, syscall: 'getaddrinfo', hostname });
  }
  const loopback = family === 6 ? '::1' : '127.0.0.1';
  const address = isIP(hostname) ? hostname : loopback;
  return all ? [{ address, family: isIP(address) }] : { address, family: isIP(address) };
}

function lookup(hostname: string, ...rest: unknown[]): void {
  const callback = rest.pop() as (...answer: unknown[]) => void;
  withCallback(find)(hostname, rest[0], (error: Error | null, found: ReturnType<typeof find>) => {
    if (error) callback(error);
    else callback(null, ...(Array.isArray(found) ? [found] : [found.address, found.family]));
  });
}

let order = 'verbatim';
const settings = {
  getDefaultResultOrder: (): string => order,
  setDefaultResultOrder(given: string): void {
    order = given;
  },
};

const promises = withMissing(
  'dns',
  { ...settings, lookup: async (name: string, options?: Options) => find(name, options) },
  QUERIES,
);

export const dns = withMissing(
  'dns',
  {
    ...settings,
    lookup: Object.assign(lookup, { [Symbol.for('nodejs.util.promisify.custom')]: promises.lookup }),
    promises,
    ADDRCONFIG: 32,
    ALL: 16,
    V4MAPPED: 8,
    NOTFOUND: 'ENOTFOUND',
  },
  QUERIES,
);
