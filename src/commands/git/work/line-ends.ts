// Converts line ends between the work tree and the store, as attributes and `core.autocrlf` ask.

import type { Task } from '../../../kernel/index.ts';
import { concatBytes, countByte, NEWLINE } from '../../../text/bytes.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentOf } from '../store/contents.ts';
import type { Blocks } from '../store/memory.ts';
import { byBlock } from '../store/memory.ts';
import type { Attributes } from './attributes.ts';
import { attributesOf } from './attributes.ts';

const RETURN = 13;

/**
 * Which line end a file gets in the work tree, if git converts it. With `guessed`, it is converted only if it looks
 * like text.
 */
function conversionOf(repo: Repository, attributes: Attributes): { crlf: boolean; guessed: boolean } | undefined {
  const text = attributes.get('text') ?? attributes.get('crlf');
  const eol = attributes.get('eol') ?? (text === 'input' ? 'lf' : undefined);
  const auto = repo.config.choice('core.autocrlf', ['input']);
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

/** The kind of line ends in some content. It is `-text` where that holds a NUL, or a CR that ends no line. */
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
  if (crlf) return lf ? 'mixed' : 'crlf';
  return lf ? 'lf' : 'none';
}

export function* lineEndsToStore(repo: Repository, path: string, attributes: Attributes, blocks: Blocks): Task<Blocks> {
  const conversion = conversionOf(repo, attributes);
  if (!conversion || !blocks.some((block) => block.includes(RETURN))) return blocks;
  if (conversion.guessed && (yield* lineEndsOf(repo, blocks)) === '-text') return blocks;
  const staged = yield* contentOf(repo.objects, conversion.guessed ? repo.index.entries.get(path) : undefined);
  return staged.includes(RETURN) ? blocks : yield* withLineEnds(repo, blocks, false);
}

export function* lineEndsToWork(repo: Repository, attributes: Attributes, bytes: Uint8Array): Task<Uint8Array> {
  const conversion = conversionOf(repo, attributes);
  if (!conversion?.crlf || (conversion.guessed && (bytes.includes(0) || bytes.includes(RETURN)))) return bytes;
  return concatBytes(yield* withLineEnds(repo, [bytes], true));
}

/**
 * Warns, or with `core.safecrlf` fails, where a file would not come back from the store with the line ends that it has.
 */
export function* checkLineEndsKept(repo: Repository, path: string, present: Blocks, stored: Blocks): Task {
  const conversion = conversionOf(repo, attributesOf(repo, path));
  const safety = repo.config.choice('core.safecrlf', ['warn']) ?? 'warn';
  if (!conversion || safety === 'false') return;
  const [before, after] = [yield* lineEndsOf(repo, present), yield* lineEndsOf(repo, stored)];
  const [from, to] = conversion.crlf ? ['LF', 'CRLF'] : ['CRLF', 'LF'];
  if (after !== 'lf' || before === to.toLowerCase()) return;
  if (safety === 'true') throw fatal(`${from} would be replaced by ${to} in ${path}`);
  repo.tell(
    `warning: in the working copy of '${path}', ${from} will be replaced by ${to} the next time Git touches it`,
  );
}
