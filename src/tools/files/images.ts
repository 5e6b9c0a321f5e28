import type { TextResult } from '../tool.ts';

/** The formats that the providers of models have in common. */
const MEDIA_TYPES: Partial<Record<string, string>> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};
/** Anthropic's limits, which are the lowest: 5 MB as base64, and 8,000 pixels a side. */
const MAX_BYTES = 3_750_000;
const MAX_PIXELS = 8000;

/** The result for a file that is an image, which its content decides. Gives nothing for any other file. */
export async function readImage(path: string, bytes: Uint8Array): Promise<TextResult | undefined> {
  const [{ imageSize }, { toBase64 }] = await Promise.all([import('image-size'), import('@exodus/bytes/base64.js')]);
  let image: ReturnType<typeof imageSize>;
  try {
    image = imageSize(bytes);
  } catch {
    return undefined;
  }
  const { type = '', width, height } = image;
  const mediaType = MEDIA_TYPES[type];
  const facts = `${path} is a ${type.toUpperCase()} image of ${width}x${height} pixels and ${bytes.length} bytes`;
  if (!mediaType) throw new Error(`${facts}. Only PNG, JPEG, GIF and WebP can be shown.`);
  if (bytes.length > MAX_BYTES || Math.max(width, height) > MAX_PIXELS)
    throw new Error(`${facts}. At most ${MAX_PIXELS} pixels a side and ${MAX_BYTES} bytes can be shown.`);
  return { output: `${facts}.`, image: { mediaType, data: toBase64(bytes) } };
}
