import { asSystemError } from '../../fs/errors.ts';
import { dirName, joinPath } from '../../fs/paths.ts';
import {
  CommandError,
  defineCommand,
  type OptionValues,
  type Output,
  type Process,
  readText,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { NetworkError, type NetworkRequest, Transfer } from '../../kernel/network.ts';
import { encode } from '../../text/codec.ts';
import { joinLines } from '../../text/lines.ts';
import {
  basicAuthorization,
  buildHeaders,
  copyBody,
  headerLines,
  locate,
  NO_EFFECT,
  parseNumber,
  percentDecode,
  remoteName,
} from './http.ts';

const [FILE_ERROR, NETWORK_ERROR, LOGIN_ERROR, SERVER_ERROR] = [3, 4, 6, 8];

const options = {
  outputDocument: { short: 'O', value: 'FILE', help: 'write everything to FILE' },
  directoryPrefix: { short: 'P', value: 'DIR', help: 'put the files in DIR' },
  inputFile: { short: 'i', value: 'FILE', help: 'read URLs from FILE' },
  noClobber: { help: 'skip a file that exists; -nc means the same' },
  replace: { short: 'cN', long: ['continue', 'timestamping'], help: 'fetch a file that exists anew, in its place' },
  quiet: { short: 'q', help: 'print no messages, except where the sandbox refuses a request' },
  serverResponse: { short: 'S', help: 'print the headers on standard error' },
  spider: { help: 'only check that each URL exists' },
  contentOnError: { help: 'save the body of an error too' },
  header: { value: 'LINE', repeats: true, help: 'send this header' },
  method: { value: 'METHOD', help: 'use this method' },
  postData: { long: ['post-data', 'body-data'], value: 'TEXT', help: 'send TEXT' },
  postFile: { long: ['post-file', 'body-file'], value: 'FILE', help: 'send this file' },
  user: { long: ['user', 'http-user'], value: 'NAME', help: 'log in with basic authentication' },
  password: { long: ['password', 'http-password'], value: 'TEXT', default: '', help: 'the password for that' },
  userAgent: { short: 'U', value: 'TEXT', help: 'send this User-Agent' },
  maxRedirect: { value: 'NUM', parse: parseNumber, default: 20, help: 'follow at most NUM redirects' },
  timeout: { short: 'T', value: 'SECONDS', parse: parseNumber, default: 0, help: 'give up on a URL after this long' },
  tries: { short: 't', value: 'NUM', help: 'each URL is tried once, whatever NUM is' },
  noCheckCertificate: { help: 'certificates are checked all the same' },
  unused: { short: 'v', long: ['verbose', 'no-verbose', 'show-progress'], help: NO_EFFECT },
} as const;

type Flags = OptionValues<typeof options>;

const TWO_LETTERS = new Map([
  ['-nc', '--no-clobber'],
  ['-nv', '--no-verbose'],
]);

export const wget = defineCommand({
  name: 'wget',
  summary: 'Download URLs to files, where the sandbox allows it.',
  usage: '[OPTION]... URL...',
  usageStatus: 2,
  options,
  notes: 'The network is off unless the sandbox was given a list of URLs.',
  deviations: ['Cookies are never sent.'],
  missing: ['-b', '-k', '-m', '-o', '-p', '-r', 'protocols other than HTTP', 'options for cookies, proxies and TLS'],
  rewrite: (args) => args.map((arg) => TWO_LETTERS.get(arg) ?? arg),
  *run(proc, flags, operands) {
    const { inputFile, outputDocument, postFile } = flags;
    const listed = inputFile === undefined ? '' : yield* readText(proc, inputFile);
    const urls = [...operands, ...(listed.match(/\S+/g) ?? [])];
    if (urls.length === 0) throw new UsageError('missing URL', 1);
    let body: Uint8Array | undefined;
    if (postFile !== undefined) body = yield* (yield* proc.open(postFile)).readAll();
    else if (flags.postData !== undefined) body = encode(flags.postData);
    if (flags.noClobber && outputDocument && proc.fs.find(outputDocument))
      throw new CommandError(`File ‘${outputDocument}’ already there; not retrieving.`);
    let output: Output | undefined;
    if (outputDocument === '-') output = proc.stdout;
    else if (outputDocument !== undefined) output = yield* proc.create(outputDocument);
    let status = 0;
    for (const url of urls) {
      const outcome = yield* download(proc, flags, url, body, output);
      if (outcome > 0) status = Math.min(status || outcome, outcome);
    }
    return status;
  },
});

function buildRequest(flags: Flags, address: string, body: Uint8Array | undefined): NetworkRequest {
  const headers = buildHeaders(
    {
      authorization: flags.user && basicAuthorization(`${flags.user}:${flags.password}`),
      'content-type': body && 'application/x-www-form-urlencoded',
      'user-agent': flags.userAgent,
    },
    flags.header,
  );
  const methodWithoutBody = flags.spider ? 'HEAD' : 'GET';
  const method = flags.method ?? (body ? 'POST' : methodWithoutBody);
  return { url: locate(address, headers).href, method, headers, body, maxRedirects: flags.maxRedirect };
}

/** A slash stays encoded, so that a URL cannot name another directory. */
function localPath({ directoryPrefix }: Flags, url: URL): string {
  const name = percentDecode((remoteName(url) || 'index.html') + url.search).replace(/[/\0-\x1f]/g, encodeURIComponent);
  return directoryPrefix ? joinPath(directoryPrefix, name) : name;
}

function* download(
  proc: Process,
  flags: Flags,
  address: string,
  body: Uint8Array | undefined,
  shared: Output | undefined,
): Task<number> {
  const tell = (line: string): void => proc.printError(flags.quiet ? '' : `${line}\n`);
  const transfer = new Transfer(proc, flags.timeout * 1000);
  try {
    const request = buildRequest(flags, address, body);
    const wanted = localPath(flags, new URL(request.url));
    if (!shared && flags.noClobber && proc.fs.find(wanted)) {
      tell(`File ‘${wanted}’ already there; not retrieving.`);
      return 0;
    }
    const response = yield* transfer.start(request);
    if (flags.serverResponse) proc.printError(joinLines(headerLines(response).map((line) => `  ${line}`)));
    if (!response.ok) tell(`${request.url}: ERROR ${response.status}: ${response.statusText}.`);
    if (!flags.spider && (response.ok || flags.contentOnError)) {
      let path = wanted;
      for (let copy = 1; !flags.replace && proc.fs.find(path); copy++) path = `${wanted}.${copy}`;
      if (!shared) proc.fs.mkdirAll(dirName(path));
      const output = shared ?? (yield* proc.create(path));
      const size = yield* copyBody(transfer, output);
      if (!shared) output.close();
      tell(`‘${flags.outputDocument ?? path}’ saved [${size}]`);
    }
    if (response.ok) return 0;
    return response.status === 401 ? LOGIN_ERROR : SERVER_ERROR;
  } catch (error) {
    if (!(error instanceof NetworkError)) {
      const { path, message } = asSystemError(error);
      tell(`${path}: ${message}`);
      return FILE_ERROR;
    }
    if (!flags.quiet || error.fault === 'off' || error.fault === 'refused') proc.warn(error.message);
    if (error.fault === 'url') return 1;
    return error.fault === 'redirects' ? SERVER_ERROR : NETWORK_ERROR;
  } finally {
    transfer.close();
  }
}
