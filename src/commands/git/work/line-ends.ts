// Converts line ends between the work tree and the store, as attributes and `core.autocrlf` ask.

import type { Task } from '../../../kernel/index.ts';
import { concatBytes, countByte, NEWLINE } from '../../../text/bytes.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentOf } from '../store/contents.ts';
import type { Blocks } from '../store/memory.ts';
import { byBlock } from '../store/memory.ts';
import type { Entry } from '../store/trees.ts';
import { isRegular } from '../store/trees.ts';
import { attributeOf } from './attributes.ts';

const RETURN = 13;

/** The line end that a file has in the work tree, where git converts it. `guessed` says that nothing declares it text. */
function conversionOf(repo: Repository, path: string): { crlf: boolean; guessed: boolean } | undefined {
  const [text, eol, filter] = ['text', 'eol', 'filter'].map((name) => attributeOf(repo, path, name));
  if (filter && ['clean', 'smudge', 'process'].some((key) => repo.config.get(`filter.${filter}.${key}`)))
    throw fatal(`${path}: filters such as '${filter}' are not supported`);
  const auto = repo.config.get('core.autocrlf');
  if (text === false || !(text || eol || auto === 'true' || auto === 'input')) return undefined;
  const crlf = eol ? eol === 'crlf' : auto === 'true' || (auto !== 'input' && repo.config.get('core.eol') === 'crlf');
  return { crlf, guessed: text === 'auto' || !(text || eol) };
}

/** Ends every line with CRLF, or with LF. The result counts as memory along with the contents in use. */
function* withLineEnds({ proc, objects }: Repository, blocks: Blocks, crlf: boolean): Task<Blocks> {
  const converted: Uint8Array[] = [];
  let afterReturn = false;
  yield* byBlock(proc, blocks, (block) => {
    const bytes = new Uint8Array(block.length + 1 + (crlf ? countByte(block, NEWLINE) : 0));
    let size = 0;
    objects.inUse.add(bytes.length);
    for (const byte of block) {
      if (byte === NEWLINE ? crlf : afterReturn) bytes[size++] = RETURN;
      afterReturn = byte === RETURN;
      if (!afterReturn) bytes[size++] = byte;
    }
    converted.push(bytes.subarray(0, size));
  });
  return afterReturn ? [...converted, Uint8Array.of(RETURN)] : converted;
}

/** `-text` where content holds a NUL or a CR that ends no line, which git does not take for text. */
export function* lineEndsOf({ proc }: Repository, blocks: Blocks): Task<'-text' | 'none' | 'lf' | 'crlf' | 'mixed'> {
  let [binary, lf, crlf, afterReturn] = [false, false, false, false];
  yield* byBlock(proc, blocks, (block) => {
    for (let at = 0; at < block.length && !binary; at++) {
      if (block[at] !== NEWLINE) binary = afterReturn || block[at] === 0;
      else if (afterReturn) crlf = true;
      else lf = true;
      afterReturn = block[at] === RETURN;
    }
  });
  if (binary || afterReturn) return '-text';
  return crlf ? (lf ? 'mixed' : 'crlf') : lf ? 'lf' : 'none';
}

export function* toStored(repo: Repository, path: string, blocks: Blocks): Task<Blocks> {
  const conversion = conversionOf(repo, path);
  if (!conversion || !blocks.some((block) => block.includes(RETURN))) return blocks;
  if (conversion.guessed && (yield* lineEndsOf(repo, blocks)) === '-text') return blocks;
  const staged = yield* contentOf(repo.objects, conversion.guessed ? repo.index.entries.get(path) : undefined);
  return staged.includes(RETURN) ? blocks : yield* withLineEnds(repo, blocks, false);
}

/** A stored file as the work tree has it. */
export function* toWorking(repo: Repository, path: string, entry: Entry): Task<Uint8Array> {
  const bytes = yield* contentOf(repo.objects, entry);
  const conversion = isRegular(entry) ? conversionOf(repo, path) : undefined;
  if (!conversion?.crlf || (conversion.guessed && (bytes.includes(0) || bytes.includes(RETURN)))) return bytes;
  return concatBytes(yield* withLineEnds(repo, [bytes], true));
}
