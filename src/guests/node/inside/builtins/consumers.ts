import { Buffer, bytesOf } from './buffer.ts';

type Source = AsyncIterable<string | Uint8Array>;

async function buffer(source: Source): Promise<Buffer> {
  const blocks: Uint8Array[] = [];
  for await (const block of source) blocks.push(bytesOf(block));
  return Buffer.concat(blocks);
}

const text = async (source: Source): Promise<string> => String(await buffer(source)).replace(/^\ufeff/, '');

export const consumers = {
  buffer,
  arrayBuffer: async (source: Source): Promise<ArrayBufferLike> => new Uint8Array(await buffer(source)).buffer,
  blob: async (source: Source): Promise<Blob> => new Blob([new Uint8Array(await buffer(source))]),
  text,
  json: async (source: Source): Promise<unknown> => JSON.parse(await text(source)),
};
