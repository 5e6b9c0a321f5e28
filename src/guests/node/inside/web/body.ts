// The body of a `Request` or `Response`.
import { concatBytes, NO_BYTES } from '../../../../text/bytes.ts';
import { asBuffer, Buffer, bytesOf } from '../builtins/buffer.ts';
import { sys } from '../natives.ts';

/** Bytes that are all there, a Blob, or a stream. */
export type BodyContent = Uint8Array | Blob | ReadableStream<Uint8Array> | null;

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);
const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

function multipartOf(form: FormData): [Blob, string] {
  const boundary = `----formdata-${asBuffer(sys('randomBytes', 12)).toString('hex')}`;
  const parts = [...form].flatMap(([name, value]) => {
    const file =
      typeof value === 'string'
        ? ''
        : `; filename=${quoted(value.name)}\r\nContent-Type: ${value.type || 'application/octet-stream'}`;
    return [`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${file}\r\n\r\n`, value, '\r\n'];
  });
  return [new Blob([...parts, `--${boundary}--\r\n`]), `multipart/form-data; boundary=${boundary}`];
}

function streamOf(pieces: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = Symbol.asyncIterator in pieces ? pieces[Symbol.asyncIterator]() : pieces[Symbol.iterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(new Uint8Array(bytesOf(value)));
    },
  });
}

/** Gives the content, and the media type that goes with it. */
export function contentOf(given: unknown): [BodyContent, string?] {
  const tag = tagOf(given);
  if (given === undefined || given === null) return [null];
  if (ArrayBuffer.isView(given) || given instanceof ArrayBuffer) return [new Uint8Array(bytesOf(given))];
  if (tag === 'Blob' || tag === 'File') return [given as Blob, (given as Blob).type];
  if (tag === 'FormData') return multipartOf(given as FormData);
  if (tag === 'ReadableStream') return [given as ReadableStream];
  if (Symbol.asyncIterator in Object(given)) return [streamOf(given as AsyncIterable<Uint8Array>)];
  const type = given instanceof URLSearchParams ? 'application/x-www-form-urlencoded' : 'text/plain';
  return [bytesOf(String(given)), `${type};charset=UTF-8`];
}

function parseMultipart(bytes: Buffer, boundary: string): FormData {
  const form = new FormData();
  for (const part of `\r\n${bytes.toString('latin1')}`.split(`\r\n--${boundary}`).slice(1, -1)) {
    const end = part.indexOf('\r\n\r\n');
    const [head, content] = [
      String(Buffer.from(part.slice(0, end), 'latin1')),
      Buffer.from(part.slice(end + 4), 'latin1'),
    ];
    const [name, fileName, type] = [/\bname="(.*?)"/, /\bfilename="(.*?)"/, /content-type: *(.*)/i].map(
      (field) => field.exec(head)?.[1],
    );
    if (name === undefined) throw new TypeError('Failed to parse body as FormData.');
    form.append(name, fileName === undefined ? String(content) : new File([content as BlobPart], fileName, { type }));
  }
  return form;
}

export abstract class BodyHolder {
  readonly headers: Headers;
  _content: BodyContent;
  bodyUsed = false;

  constructor([content, type]: [BodyContent, string?], headers: HeadersInit | undefined) {
    this._content = content;
    this.headers = new Headers(headers);
    if (type && !this.headers.has('content-type')) this.headers.set('content-type', type);
  }

  get body(): ReadableStream<Uint8Array> | null {
    const content = this._content;
    if (content instanceof Uint8Array) this._content = streamOf(content.length > 0 ? [content] : []);
    else if (content && 'size' in content) this._content = content.stream();
    return this._content as ReadableStream<Uint8Array> | null;
  }

  async bytes(): Promise<Uint8Array> {
    const content = this._take();
    if (!content || content instanceof Uint8Array) return new Uint8Array(content ?? NO_BYTES);
    if ('size' in content) return new Uint8Array(await content.arrayBuffer());
    const blocks: Uint8Array[] = [];
    const reader = content.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) blocks.push(bytesOf(next.value));
    return new Uint8Array(concatBytes(blocks));
  }

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async blob(): Promise<Blob> {
    return new Blob([(await this.bytes()) as BlobPart], { type: this.headers.get('content-type') ?? '' });
  }

  async formData(): Promise<FormData> {
    const type = this.headers.get('content-type') ?? '';
    const boundary = /^multipart\/form-data.*\bboundary="?([^";]+)/i.exec(type)?.[1];
    if (boundary) return parseMultipart(asBuffer(await this.bytes()), boundary);
    if (!/^application\/x-www-form-urlencoded/i.test(type))
      throw new TypeError(`Could not parse content of type "${type}" as FormData.`);
    const form = new FormData();
    for (const [name, value] of new URLSearchParams(await this.text())) form.append(name, value);
    return form;
  }

  _take(): BodyContent {
    if (this.bodyUsed) throw new TypeError('Body is unusable: Body has already been read');
    this.bodyUsed = this._content !== null;
    return this._content;
  }

  /** The content for a clone. */
  _share(): BodyContent {
    if (this.bodyUsed) throw new TypeError('Body has already been consumed.');
    if (!this._content || !('tee' in this._content)) return this._content;
    const [own, other] = this._content.tee();
    this._content = own;
    return other;
  }
}
