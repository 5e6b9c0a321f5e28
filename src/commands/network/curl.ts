import { asSystemError } from '../../fs/errors.ts';
import { baseName, dirName, joinPath } from '../../fs/paths.ts';
import { CommandError, defineCommand, type Output, type Process, type Task, UsageError } from '../../kernel/index.ts';
import {
  type HttpResponse,
  NetworkError,
  type NetworkFault,
  type NetworkRequest,
  Transfer,
} from '../../kernel/network.ts';
import { encode } from '../../text/codec.ts';
import { joinLines } from '../../text/lines.ts';
import { buildBody, type CurlBody, readSource } from './curl-body.ts';
import { type CurlFlags, options } from './curl-options.ts';
import { basicAuthorization, buildHeaders, copyBody, headerLines, locate, remoteName } from './http.ts';

const STATUSES: Record<NetworkFault, number> = {
  url: 3,
  off: 6,
  refused: 7,
  connection: 7,
  protocol: 8,
  partial: 18,
  timeout: 28,
  empty: 52,
  redirects: 47,
};
const HTTP_ERROR = 22;
const TRANSIENT = [408, 429, 500, 502, 503, 504];
/** Stands in the list of targets for -O. */
const REMOTE_NAME = true;

/** What is known of one URL's transfer, for `-w`. */
interface TransferReport {
  url: string;
  readonly startedAt: number;
  responses: HttpResponse[];
  size: number;
  status: number;
  message: string;
}

export const curl = defineCommand({
  name: 'curl',
  summary: 'Fetch URLs, where the sandbox allows it.',
  usage: '[OPTION]... URL...',
  failureStatus: 2,
  options,
  notes: 'localhost means the servers in the sandbox. Other hosts are off unless the sandbox was given a list of URLs.',
  deviations: [
    'Cookies are never sent.',
    'In a browser, the server must allow CORS, and a redirect is an error.',
    'URLs are taken as they are, as with -g.',
  ],
  missing: ['-b', '-c', '-C', '-e', '-J', '-K', '-x', '-Z', 'protocols other than HTTP', 'options for TLS and sockets'],
  *run(proc, flags, operands, given) {
    const urls = [...operands, ...flags.url];
    if (urls.length === 0) throw new UsageError('no URL specified!');
    const targets = given.flatMap(({ key, value }) => (key === 'output' || key === 'remoteName' ? [value] : []));
    const body = yield* buildBody(proc, flags, given);
    const format = flags.writeOut?.startsWith('@') ? yield* readSource(proc, flags.writeOut.slice(1)) : flags.writeOut;
    let status = 0;
    for (const [i, url] of urls.entries()) {
      const report: TransferReport = {
        url,
        startedAt: performance.now(),
        responses: [],
        size: 0,
        status: 0,
        message: '',
      };
      for (
        let tries = 0;
        yield* attemptTransfer(proc, flags, body, targets[i] ?? '-', report, tries < flags.retry);
        tries++
      ) {
        yield* proc.sleep(1000 * (flags.retryDelay || 2 ** tries));
      }
      if (format !== undefined) proc.stdout.print(writeOut(proc, format, report));
      status = report.status;
    }
    return status;
  },
});

function usualMethod({ head, uploadFile }: CurlFlags, hasBody: boolean): string {
  if (head) return 'HEAD';
  if (uploadFile !== undefined) return 'PUT';
  return hasBody ? 'POST' : 'GET';
}

function buildRequest(
  flags: CurlFlags,
  body: CurlBody | undefined,
  address: string,
): NetworkRequest & { headers: Headers } {
  const sent = flags.get ? undefined : body;
  const headers = buildHeaders(
    {
      accept: flags.json === undefined ? '*/*' : 'application/json',
      authorization:
        flags.user === undefined ? flags.bearer && `Bearer ${flags.bearer}` : basicAuthorization(flags.user),
      'content-type': sent?.type,
      range: flags.range && `bytes=${flags.range}`,
      'user-agent': flags.userAgent,
    },
    flags.header,
  );
  const url = locate(address, headers);
  if (flags.get && body) url.search += (url.search ? '&' : '') + body.text;
  if (flags.uploadFile !== undefined && url.pathname.endsWith('/')) url.pathname += baseName(flags.uploadFile);
  const method = flags.request ?? usualMethod(flags, sent !== undefined);
  if (sent && /^(GET|HEAD)$/i.test(method))
    throw new CommandError(`a ${method} request cannot have a body here: -G puts data in the query`);
  return {
    url: url.href,
    method,
    headers,
    body: sent && encode(sent.text),
    maxRedirects: flags.location ? flags.maxRedirs : undefined,
  };
}

/** Fills in the report, or gives `true` where the transfer is worth another try. */
function* attemptTransfer(
  proc: Process,
  flags: CurlFlags,
  body: CurlBody | undefined,
  target: string | typeof REMOTE_NAME,
  report: TransferReport,
  mayRetry: boolean,
): Task<boolean> {
  const fail = (status: number, message: string, isRefusal = false): void => {
    Object.assign(report, { status, message });
    if (!flags.silent || flags.showError || isRefusal) proc.warn(`(${status}) ${message}`);
  };
  const transfer = new Transfer(proc, flags.maxTime * 1000);
  try {
    const request = buildRequest(flags, body, report.url);
    const responses: HttpResponse[] = [];
    Object.assign(report, { url: request.url, responses, status: 0, message: '' });
    if (flags.verbose)
      proc.printError(
        joinLines(
          [`${request.method} ${request.url}`, ...[...request.headers].map((pair) => pair.join(': '))].map(
            (line) => `> ${line}`,
          ),
        ),
      );
    const response = yield* transfer.start({ ...request, onRedirect: (redirect) => responses.push(redirect) });
    responses.push(response);
    const fails = response.status >= 400 && (flags.fail || flags.failWithBody);
    if (mayRetry && (TRANSIENT.includes(response.status) || (fails && flags.retryAllErrors))) return true;
    const lines = responses.flatMap((one) => [...headerLines(one), '']);
    if (flags.verbose) proc.printError(joinLines(lines.map((line) => `< ${line}`)));
    if (flags.dumpHeader !== undefined)
      yield* (yield* openOutput(proc, flags.dumpHeader, false)).write(joinLines(lines, '\r\n'));
    const showsHeaders = flags.include || flags.head;
    if (!fails || flags.failWithBody || showsHeaders) {
      const name = target === REMOTE_NAME ? remoteName(new URL(request.url)) : target;
      const output = yield* openOutput(
        proc,
        flags.outputDir && name !== '-' ? joinPath(flags.outputDir, name) : name,
        flags.createDirs,
      );
      if (showsHeaders) output.print(joinLines(lines, '\r\n'));
      if (!fails || flags.failWithBody) report.size = yield* copyBody(transfer, output);
      output.close();
    }
    if (fails) fail(HTTP_ERROR, `The requested URL returned error: ${response.status}`);
  } catch (error) {
    if (error instanceof NetworkError) {
      const { fault, message } = error;
      const isPassing =
        fault === 'timeout' || (fault === 'connection' && (flags.retryConnrefused || flags.retryAllErrors));
      if (mayRetry && isPassing && report.responses.length === 0) return true;
      fail(STATUSES[fault], message, fault === 'off' || fault === 'refused');
    } else {
      const { path, message } = asSystemError(error);
      fail(23, `cannot write to '${path}': ${message}`);
    }
  } finally {
    transfer.close();
  }
  return false;
}

function* openOutput(proc: Process, name: string, makesParents: boolean): Task<Output> {
  if (makesParents) proc.fs.mkdirAll(dirName(name));
  return name === '-' ? proc.stdout : yield* proc.create(name);
}

function writeOut(
  proc: Process,
  format: string,
  { url, startedAt, responses, size, status, message }: TransferReport,
): string {
  const last = responses.at(-1);
  const code = String(last?.status ?? 0).padStart(3, '0');
  const location = last?.headers.get('location');
  const values = new Map<string, string | number>([
    ['content_type', last?.headers.get('content-type') ?? ''],
    ['errormsg', message],
    ['exitcode', status],
    ['http_code', code],
    ['num_redirects', Math.max(0, responses.length - 1)],
    ['redirect_url', location && URL.canParse(location, last?.url) ? new URL(location, last?.url).href : ''],
    ['response_code', code],
    ['size_download', size],
    ['time_total', ((performance.now() - startedAt) / 1000).toFixed(6)],
    ['url', url],
    ['url_effective', last?.url ?? url],
  ]);
  return format.replace(/%%|\\([nrt])|%(header)?\{([\w-]+)\}/g, (_, letter, header, name) => {
    if (!name) return letter ? '\n\r\t'['nrt'.indexOf(letter)] : '%';
    if (header) return last?.headers.get(name) ?? '';
    if (!values.has(name)) proc.warn(`unknown --write-out variable: '${name}'`);
    return String(values.get(name) ?? '');
  });
}
