// What happens to a file's content between the work tree and the store: filters, encodings, line ends and `$Id$`.

import type { Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { decode, encode } from '../../../text/codec.ts';
import { singleQuote } from '../../../text/quote.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentOf } from '../store/contents.ts';
import { recode } from '../store/encodings.ts';
import type { GitEntry } from '../store/entries.ts';
import { isRegular } from '../store/entries.ts';
import type { Blocks } from '../store/memory.ts';
import type { Attributes } from './attributes.ts';
import { attributesOf } from './attributes.ts';
import { lineEndsToStore, lineEndsToWork } from './line-ends.ts';

function* filtered(
  repo: Repository,
  path: string,
  attributes: Attributes,
  way: 'clean' | 'smudge',
  bytes: Uint8Array,
): Task<Uint8Array> {
  const name = attributes.get('filter');
  if (typeof name !== 'string') return bytes;
  const command = repo.config.get(`filter.${name}.${way}`);
  if (!command && repo.config.get(`filter.${name}.process`))
    throw fatal(`${path}: filter.${name}.process is not supported`);
  const output = command ? yield* repo.outputOf(command.replaceAll('%f', singleQuote(path)), [], bytes) : undefined;
  if (command && !output) repo.tell(`error: external filter '${command}' failed`);
  if (!output && repo.config.flag(`filter.${name}.required`)) throw fatal(`${path}: ${way} filter '${name}' failed`);
  return output ?? bytes;
}

function recoded(path: string, attributes: Attributes, bytes: Uint8Array, toStore: boolean): Uint8Array {
  const encoding = attributes.get('working-tree-encoding');
  if (typeof encoding !== 'string' || bytes.length === 0) return bytes;
  const [from, to] = toStore ? [encoding, 'UTF-8'] : ['UTF-8', encoding];
  const result = recode(bytes, from, to);
  if (!result) throw fatal(`failed to encode '${path}' from ${from} to ${to}`);
  return result;
}

const withId = (bytes: Uint8Array, id: string): Uint8Array =>
  encode(decode(bytes).replace(/\$Id(:[^$\n]*)?\$/g, () => id));

export function* toStored(repo: Repository, path: string, present: Blocks, heedsIndex = true): Task<Blocks> {
  const attributes = attributesOf(repo, path);
  let blocks = present;
  if (attributes.get('filter') || attributes.get('working-tree-encoding'))
    blocks = [recoded(path, attributes, yield* filtered(repo, path, attributes, 'clean', concatBytes(blocks)), true)];
  blocks = yield* lineEndsToStore(repo, heedsIndex ? path : '', attributes, blocks);
  return attributes.get('ident') ? [withId(concatBytes(blocks), '$Id$')] : blocks;
}

/** A stored file as the work tree has it. */
export function* toWorking(repo: Repository, path: string, entry: GitEntry): Task<Uint8Array> {
  const stored = yield* contentOf(repo.objects, entry);
  if (!isRegular(entry)) return stored;
  const attributes = attributesOf(repo, path);
  const bytes = yield* lineEndsToWork(
    repo,
    attributes,
    attributes.get('ident') ? withId(stored, `$Id: ${entry.oid} $`) : stored,
  );
  return yield* filtered(repo, path, attributes, 'smudge', recoded(path, attributes, bytes, false));
}
