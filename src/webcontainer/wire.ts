// How the page talks to our helpers inside the container, where a process has only a terminal: one stream of text, which
// may echo its input, change line ends and split characters. So bulk data goes in by files, the page types single
// letters, and a helper prints frames of the form <LETTER:BASE64>.
import type { ExchangeResult, PathEdit } from '../fs/exchange.ts';
import { concatBytes, viewOf } from '../text/bytes.ts';

/** Below the container's working directory: the helpers with their files, and the sandbox's `/`. */
export const HELPERS = '.tabshell';
export const ROOT = 'root';

/** What the page types. */
export const KEYS = { input: 'i', endInput: 'e', written: 'w', stop: 's', exchange: 'x' } as const;

/** What a helper prints. */
export const FRAMES = { ready: 'R', stdout: 'O', stderr: 'E', room: 'M', reading: 'I', exit: 'X', done: 'D' } as const;

/** What the launcher is to run. Paths are the sandbox's. */
export interface LaunchRequest {
  readonly name: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

/** The length of a JSON text, that text, and the contents of the files that it lists. */
export function packEdits({ edits, notices }: ExchangeResult): Uint8Array {
  const contents: Uint8Array[] = [];
  const listed = edits.map(({ path, entry }) => {
    if (entry?.type !== 'file') return { path, entry };
    contents.push(entry.bytes);
    return { path, entry: { ...entry, bytes: entry.bytes.length } };
  });
  const json = new TextEncoder().encode(JSON.stringify({ edits: listed, notices }));
  const length = new Uint8Array(4);
  viewOf(length).setUint32(0, json.length);
  return concatBytes([length, json, ...contents]);
}

export function unpackEdits(packed: Uint8Array): ExchangeResult {
  let position = 4;
  const take = (count: number): Uint8Array => {
    position += count;
    return new Uint8Array(packed.subarray(position - count, position));
  };
  const { edits, notices }: ExchangeResult = JSON.parse(new TextDecoder().decode(take(viewOf(packed).getUint32(0))));
  const fill = ({ path, entry }: PathEdit): PathEdit =>
    entry?.type === 'file' ? { path, entry: { ...entry, bytes: take(Number(entry.bytes)) } } : { path, entry };
  return { edits: edits.map(fill), notices };
}
