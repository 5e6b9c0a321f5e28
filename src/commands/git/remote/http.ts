// Git's "smart" HTTP protocol, in its first version, which every server speaks.

import type { Process, Task } from '../../../kernel/index.ts';
import { NetworkError, Transfer } from '../../../kernel/network.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { byteLength, byteToText, decode, encode } from '../../../text/codec.ts';
import { splitLines, withoutNewline } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { reachableFrom } from '../history/ancestry.ts';
import { commitsOfRefs } from '../history/revisions.ts';
import { walk } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { settingsForUrl } from '../store/config.ts';
import { Reservation } from '../store/memory.ts';
import { NO_OID } from '../store/objects.ts';
import { isRefName } from '../store/refs.ts';
import { objectsOfCommits } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { buildPack, storePack } from './pack-files.ts';
import type { Peer } from './peer.ts';

type Service = 'git-upload-pack' | 'git-receive-pack';

const MAX_REDIRECTS = 5;
/** How many of our latest commits we name to a server, so that it can leave out what we already have. */
const MAX_HAVES = 256;
const FLUSH = '0000';
const WISHES = ['side-band-64k', 'ofs-delta', 'include-tag', 'no-progress'];
const BANDS = { data: 1, talk: 2, error: 3 };

const packet = (line: string): string => `${(byteLength(line) + 5).toString(16).padStart(4, '0')}${line}\n`;

/** The payloads of a reply, without the flushes between them. */
function packetsOf(bytes: Uint8Array): Uint8Array[] {
  const payloads: Uint8Array[] = [];
  for (let at = 0; at < bytes.length; ) {
    const digits = decode(bytes.subarray(at, at + 4));
    const length = Math.max(4, Number.parseInt(digits, 16));
    if (!/^[\da-f]{4}$/.test(digits) || at + length > bytes.length)
      throw fatal("the server's reply is cut short, or is not in git's smart protocol");
    if (length > 4) payloads.push(bytes.subarray(at + 4, at + length));
    at += length;
  }
  return payloads;
}

const tellRemote = (proc: Process, text: string): void =>
  proc.printError(lines(splitLines(text), (line) => `remote: ${line}`));

function textOf(payload: Uint8Array): string {
  const text = withoutNewline(decode(payload));
  if (text.startsWith('ERR ')) throw fatal(`remote error: ${text.slice(4)}`);
  return text;
}

class Connection {
  readonly #proc: Process;
  readonly #headers: Record<string, string> = {};
  #url: string;

  constructor({ proc, config }: Repository, url: string) {
    const [, scheme, secret, rest] = /^(\w+:\/\/)(?:([^/]*)@)?(.*?)\/*$/s.exec(url) ?? [];
    this.#proc = proc;
    this.#url = scheme + rest;
    for (const { key, value = '' } of settingsForUrl(config.settings, 'http', url)) {
      const [name, text] = value.split(/:\s*(.*)/s);
      if (key === 'http.extraheader' && text !== undefined) this.#headers[name.toLowerCase()] = text;
      else if (key === 'http.extraheader')
        for (const earlier of Object.keys(this.#headers)) delete this.#headers[earlier];
    }
    if (!secret) return;
    const pair = secret
      .replace(/^[^:]*$/, '$&:')
      .replace(/%([\da-f]{2})/gi, (_, hex: string) => byteToText(Number.parseInt(hex, 16)));
    this.#headers.authorization = `Basic ${btoa(String.fromCharCode(...encode(pair)))}`;
  }

  /** Posts `body` to a service, or without one asks for its references. The reply's size is added to `memory`. */
  *request(service: Service, memory: Reservation, body?: Uint8Array): Task<Uint8Array[]> {
    const path = body ? `/${service}` : `/info/refs?service=${service}`;
    const headers = { ...this.#headers, ...(body && { 'content-type': `application/x-${service}-request` }) };
    const unreachable = (reason: string): Error => fatal(`unable to access '${this.#url}/': ${reason}`);
    const transfer = new Transfer(this.#proc);
    const blocks: Uint8Array[] = [];
    try {
      const response = yield* transfer.start({
        url: this.#url + path,
        method: body ? 'POST' : 'GET',
        headers,
        body,
        maxRedirects: body ? undefined : MAX_REDIRECTS,
      });
      const reason =
        !response.ok &&
        /^text\/plain/.test(new Headers(response.headers as HeadersInit).get('content-type') ?? '') &&
        (yield* transfer.read());
      if (reason) tellRemote(this.#proc, decode(reason));
      if (response.status === 401) throw fatal(`Authentication failed for '${this.#url}/'`);
      if (response.status === 404) throw fatal(`repository '${this.#url}/' not found`);
      if (!response.ok) throw unreachable(`The requested URL returned error: ${response.status}`);
      if (response.url.endsWith(path)) this.#moveTo(response.url.slice(0, -path.length));
      for (let block = yield* transfer.read(); block; block = yield* transfer.read()) {
        memory.add(block.length);
        blocks.push(block);
      }
    } catch (error) {
      throw error instanceof NetworkError ? unreachable(error.message) : error;
    } finally {
      transfer.close();
    }
    return packetsOf(concatBytes(blocks));
  }

  /**
   * Later requests go where a redirect has led. The password and extra headers stay with the server that they were
   * meant for.
   */
  #moveTo(url: string): void {
    if (new URL(url).origin !== new URL(this.#url).origin)
      for (const name of Object.keys(this.#headers)) delete this.#headers[name];
    this.#url = url;
  }
}

function* downloadPack(
  repo: Repository,
  connection: Connection,
  wishes: string,
  wants: readonly string[],
  depth?: number,
): Task {
  const { objects, proc } = repo;
  const memory = new Reservation(proc);
  const shallow = new Set(objects.shallow);
  const haves = [...(yield* reachableFrom(objects, commitsOfRefs(repo, 'refs/')))].slice(0, MAX_HAVES);
  const request = [
    ...wants.map((oid, i) => packet(`want ${oid}${i === 0 ? ` ${wishes}` : ''}`)),
    ...[...shallow].map((oid) => packet(`shallow ${oid}`)),
    depth ? packet(`deepen ${depth}`) : '',
    FLUSH,
    ...haves.map((oid) => packet(`have ${oid}`)),
    packet('done'),
  ];
  const blocks: Uint8Array[] = [];
  for (const payload of yield* connection.request('git-upload-pack', memory, encode(request.join('')))) {
    if (payload[0] === BANDS.data) blocks.push(payload.subarray(1));
    else if (payload[0] === BANDS.talk) tellRemote(proc, decode(payload.subarray(1)));
    else if (payload[0] === BANDS.error) throw fatal(`remote error: ${textOf(payload.subarray(1))}`);
    else {
      const [word, oid] = textOf(payload).split(' ');
      if (word === 'shallow') shallow.add(oid);
      if (word === 'unshallow') shallow.delete(oid);
    }
  }
  yield* storePack(repo, concatBytes(blocks));
  objects.setShallow(shallow);
  memory.release();
  if (!wants.every((oid) => objects.has(oid))) throw fatal('remote did not send all necessary objects');
}

/** The objects that `oid` needs and that the remote's references do not already lead to. */
function* objectsToSend(repo: Repository, oid: string, theirs: Iterable<string>): Task<string[]> {
  const { objects } = repo;
  const tags: string[] = [];
  let tip = oid;
  for (; objects.typeOf(tip) === 'tag'; tip = objects.tag(tip).object) tags.push(tip);
  if (objects.typeOf(tip) !== 'commit') throw fatal('only commits and their tags can be pushed over HTTP');
  const known = [...theirs].filter((one) => objects.has(one)).map((one) => ({ oid: one, name: one, excluded: true }));
  const commits = (yield* walk(repo, { tips: [{ oid: tip, name: tip }, ...known] })).map(({ commit }) => commit);
  return [...tags, ...commits.map((commit) => commit.oid), ...(yield* objectsOfCommits(objects, commits)).keys()];
}

export function* httpPeer(repo: Repository, url: string): Task<Peer> {
  const { objects, proc } = repo;
  const connection = new Connection(repo, url);
  const listing = (yield* connection.request('git-upload-pack', new Reservation(proc))).map(textOf);
  const abilities =
    listing
      .find((line) => line.includes('\0'))
      ?.split('\0')[1]
      .split(' ') ?? [];
  const [refs, peeled] = [new Map<string, string>(), new Map<string, string>()];
  for (const line of listing) {
    const [, oid, ref, isPeeled] = /^([\da-f]{40}) ([^\0^]+)(\^\{\})?/.exec(line) ?? [];
    if (oid && oid !== NO_OID && isRefName(ref)) (isPeeled ? peeled : refs).set(ref, oid);
  }
  if (abilities.includes('object-format=sha256')) throw fatal('SHA-256 repositories are not supported');
  return {
    refs,
    peeled,
    head: abilities.map((word) => /^symref=HEAD:(.+)/.exec(word)?.[1]).find((ref) => ref && isRefName(ref)),
    *download(oids, depth) {
      const wants = [...new Set(oids)].filter((oid) => depth || !objects.has(oid));
      const wishes = WISHES.filter((word) => abilities.includes(word)).join(' ');
      if (wants.length > 0) yield* downloadPack(repo, connection, wishes, wants, depth);
    },
    *upload(ref, oid) {
      const memory = new Reservation(proc);
      const shallow = lines(objects.shallow, (one) => packet(`shallow ${one}`), '');
      const command = packet(`${refs.get(ref) ?? NO_OID} ${oid ?? NO_OID} ${ref}\0 report-status side-band-64k`);
      const pack = oid ? yield* buildPack(objects, yield* objectsToSend(repo, oid, refs.values()), memory) : [];
      const body = concatBytes([encode(shallow + command + FLUSH), ...pack]);
      const reply = yield* connection.request('git-receive-pack', memory, body);
      const band = (number: number): Uint8Array =>
        concatBytes(reply.filter((payload) => payload[0] === number).map((payload) => payload.subarray(1)));
      tellRemote(proc, decode(band(BANDS.talk)) + decode(band(BANDS.error)));
      const report = (reply[0]?.[0] > BANDS.error ? reply : packetsOf(band(BANDS.data))).map(textOf);
      memory.release();
      if (report.includes(`ok ${ref}`)) return undefined;
      return (
        report.find((line) => line.startsWith(`ng ${ref} `))?.slice(`ng ${ref} `.length) ??
        report.find((line) => /^unpack (?!ok)/.test(line)) ??
        'remote failed to report status'
      );
    },
  };
}
