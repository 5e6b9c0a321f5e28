import fc from 'fast-check';
import { expect } from 'vitest';
import { Content } from '../../src/fs/content.ts';
import { property } from '../support/property.ts';

const size = fc.oneof(fc.nat(20), fc.nat(150_000));

property(
  'content acts as one array, and what it has shared never changes',
  [fc.array(fc.tuple(fc.constantFrom('write', 'append', 'resize', 'share'), size, size, fc.nat(255)))],
  (steps) => {
    const content = new Content();
    const shared = [];
    let model = Buffer.alloc(0);
    for (const [action, position, length, byte] of steps) {
      const at = action === 'append' ? model.length : position;
      if (action === 'share') shared.push([content.share(), model]);
      else if (action === 'resize') {
        content.resize(at);
        model = Buffer.concat([model], at).fill(0, Math.min(model.length, at));
      } else {
        content.write(at, Buffer.alloc(length + 1, byte));
        model = Buffer.concat([model, Buffer.alloc(Math.max(0, at + length + 1 - model.length))]).fill(
          byte,
          at,
          at + length + 1,
        );
      }
    }
    for (const [chunks, bytes] of [...shared, [content.share(), model]])
      expect(Buffer.concat(chunks.map((chunk) => chunk.bytes)).equals(bytes)).toBe(true);
  },
);
