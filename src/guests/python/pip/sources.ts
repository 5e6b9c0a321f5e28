// Where wheels come from: files, folders, and indexes that speak the simple repository API.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { baseName, joinPath } from '../../../fs/paths.ts';
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import { NetworkError, Transfer } from '../../../kernel/network.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { PYTHON_VERSION } from '../layout.ts';
import { satisfies } from './versions.ts';
import { parseWheelName, Wheel, type WheelName } from './wheel.ts';

const MAX_REDIRECTS = 10;
const NOT_FOUND = 404;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"' };

export interface Offer extends WheelName {
  /** A path, or a URL that may end in `#sha256=…`. */
  readonly location: string;
  readonly yanked: boolean;
}

export const isUrl = (location: string): boolean => /^https?:\/\//.test(location);

const fileNameOf = (location: string): string =>
  baseName(isUrl(location) && URL.canParse(location) ? new URL(location).pathname.replace(/%2B/gi, '+') : location);

/** Gives nothing where the server has no such page. */
function* download(proc: Process, url: string): Task<{ bytes: Uint8Array; url: string } | undefined> {
  const transfer = new Transfer(proc);
  try {
    const response = yield* transfer.start({ url, maxRedirects: MAX_REDIRECTS });
    if (response.status === NOT_FOUND) return undefined;
    if (!response.ok) throw new CommandError(`${url} gave HTTP status ${response.status}`);
    const blocks: Uint8Array[] = [];
    for (let block = yield* transfer.read(); block; block = yield* transfer.read()) {
      proc.reserve(block.length);
      blocks.push(block);
    }
    return { bytes: concatBytes(blocks), url: response.url };
  } catch (error) {
    throw error instanceof NetworkError ? new CommandError(error.message) : error;
  } finally {
    transfer.close();
  }
}

function attributeOf(tag: string, name: string): string | undefined {
  const match = new RegExp(`\\s${name}(?:\\s*=\\s*(?:"([^"]*)"|'([^']*)')|[\\s>])`, 'i').exec(tag);
  const value = match ? (match[1] ?? match[2] ?? '') : undefined;
  return value?.replace(/&(?:#(\d{1,3})|(\w+));/g, (all, code, entity) =>
    code ? String.fromCharCode(code) : (ENTITIES[entity] ?? all),
  );
}

function offerAt(location: string, yanked = false): Offer[] {
  const name = parseWheelName(fileNameOf(location));
  return name ? [{ ...name, location, yanked }] : [];
}

/** The wheels in a folder, or those that a page links to. */
export function* listOffers(proc: Process, place: string): Task<Offer[]> {
  if (!isUrl(place)) return proc.fs.readdir(place).flatMap((name) => offerAt(joinPath(place, name)));
  const page = yield* download(proc, place);
  if (!page) return [];
  return [...decode(page.bytes).matchAll(/<a\s(?:"[^"]*"|'[^']*'|[^'">])*>/gi)].flatMap(([tag]) => {
    const href = attributeOf(tag, 'href') ?? '';
    const fits = satisfies(PYTHON_VERSION, attributeOf(tag, 'data-requires-python') ?? '');
    const url = fits && URL.canParse(href, page.url) ? new URL(href, page.url).href : '';
    return isUrl(url) ? offerAt(url, attributeOf(tag, 'data-yanked') !== undefined) : [];
  });
}

export function* loadWheel(proc: Process, location: string): Task<Wheel> {
  const file = fileNameOf(location);
  if (!parseWheelName(file)?.isPure)
    throw new CommandError(`${file} is not a supported wheel on this platform: only pure-Python wheels are`);
  const bytes = isUrl(location) ? (yield* download(proc, location))?.bytes : proc.fs.readFile(location);
  if (!bytes) throw new CommandError(`${location} gave HTTP status ${NOT_FOUND}`);
  const digest = /#sha256=(\w+)$/.exec(location)?.[1];
  if (digest && digest !== bytesToHex(sha256(bytes)))
    throw new CommandError(`${file} does not match its SHA-256 digest`);
  return new Wheel(proc, file, bytes);
}
