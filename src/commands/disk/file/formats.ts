// Binary formats, known by their first bytes.
import type { Content } from '../../../fs/content.ts';
import { PROGRAM_MARK } from '../../../kernel/programs.ts';
import { decodeLatin1 } from '../../../text/byte-strings.ts';
import { strftime } from '../../../text/dates/index.ts';

export interface FileKind {
  readonly description: string;
  readonly mime: string;
  readonly charset?: string;
}

/** The start of a file, also with one character for each byte. */
export class FileSample {
  readonly bytes: Uint8Array;
  readonly text: string;
  readonly #whole: Content | undefined;

  constructor(bytes: Uint8Array, whole?: Content) {
    this.bytes = bytes;
    this.text = decodeLatin1(bytes.subarray(0, 65_536));
    this.#whole = whole;
  }

  big(at: number, size: number): number {
    return this.bytes.subarray(at, at + size).reduce((value, byte) => value * 256 + byte, 0);
  }

  little(at: number, size: number): number {
    return this.bytes.subarray(at, at + size).reduceRight((value, byte) => value * 256 + byte, 0);
  }

  /** The number in the file's last four bytes, where its end can be reached. */
  get trailer(): number | undefined {
    const whole = this.#whole;
    return whole && [1, 2, 3, 4].reduce((value, back) => value * 256 + whole.read(whole.size - back, 1)[0], 0);
  }
}

const PNG_COLORS: Record<number, string> = {
  0: ' grayscale',
  2: '/color RGB',
  3: ' colormap',
  4: ' gray+alpha',
  6: '/color RGBA',
};
const MACHINES: Record<number, string> = { 3: 'Intel 80386', 40: 'ARM', 62: 'x86-64', 183: 'ARM aarch64' };

function describePng(sample: FileSample): string {
  if (sample.bytes.length < 29) return 'PNG image data';
  const [depth, colors, , , interlace] = sample.bytes.subarray(24);
  const size = `${sample.big(16, 4)} x ${sample.big(20, 4)}`;
  return `PNG image data, ${size}, ${depth}-bit${PNG_COLORS[colors] ?? ''}, ${interlace ? '' : 'non-'}interlaced`;
}

function describeJpeg(sample: FileSample): string {
  const { bytes, text } = sample;
  const standard = text.startsWith('JFIF', 6)
    ? `, JFIF standard ${bytes[11]}.${String(bytes[12]).padStart(2, '0')}`
    : '';
  let at = 2;
  while (bytes[at] === 0xff && bytes[at + 1] !== 0xc0 && bytes[at + 1] !== 0xc2) at += 2 + sample.big(at + 2, 2);
  if (bytes[at] !== 0xff) return `JPEG image data${standard}`;
  const frame = `precision ${bytes[at + 4]}, ${sample.big(at + 7, 2)}x${sample.big(at + 5, 2)}, components ${bytes[at + 9]}`;
  return `JPEG image data${standard}, ${bytes[at + 1] === 0xc0 ? 'baseline' : 'progressive'}, ${frame}`;
}

function describeGzip(sample: FileSample): string {
  const { bytes, text, trailer } = sample;
  const seconds = sample.little(4, 4);
  const facts = [
    'gzip compressed data',
    (bytes[3] & 12) === 8 && `was "${text.slice(10, text.indexOf('\0', 10))}"`,
    seconds > 0 && `last modified: ${strftime('%c', seconds * 1000, 'UTC')}`,
    bytes[8] === 2 ? 'max compression' : bytes[8] === 4 && 'max speed',
    bytes[9] === 3 && 'from Unix',
    trailer !== undefined && `original size modulo 2^32 ${trailer}`,
  ];
  return facts.filter(Boolean).join(', ');
}

const describeZip = (sample: FileSample): string =>
  `Zip archive data, at least v${(sample.bytes[4] / 10).toFixed(1)} to extract, compression method=${sample.bytes[8] ? 'deflate' : 'store'}`;

function describeElf(sample: FileSample): string {
  const { bytes } = sample;
  const facts = [
    `ELF ${bytes[4] === 1 ? 32 : 64}-bit ${bytes[5] === 2 ? 'MSB' : 'LSB'} ${['no file type', 'relocatable', 'executable', 'shared object', 'core file'][bytes[16]] ?? ''}`,
    MACHINES[sample.little(18, 2)],
  ];
  return facts.filter(Boolean).join(', ');
}

const OFFICE = 'application/vnd.openxmlformats-officedocument';

const FORMATS: [signature: RegExp, mime: string, description: string | ((sample: FileSample) => string)][] = [
  [/^\x89PNG\r\n\x1a\n\0\0\0\rIHDR/, 'image/png', describePng],
  [/^\xff\xd8\xff/, 'image/jpeg', describeJpeg],
  [
    /^GIF8[79]a/,
    'image/gif',
    (sample) => `GIF image data, version ${sample.text.slice(3, 6)}, ${sample.little(6, 2)} x ${sample.little(8, 2)}`,
  ],
  [/^RIFF....WEBP/s, 'image/webp', 'RIFF (little-endian) data, Web/P image'],
  [/^RIFF....WAVE/s, 'audio/x-wav', 'RIFF (little-endian) data, WAVE audio'],
  [/^BM....\0\0\0\0/s, 'image/bmp', 'PC bitmap'],
  [/^(II\*\0|MM\0\*)/, 'image/tiff', 'TIFF image data'],
  [/^%PDF-\d\.\d/, 'application/pdf', ({ text }) => `PDF document, version ${text.slice(5, 8)}`],
  [/^\x1f\x8b/, 'application/gzip', describeGzip],
  [/^BZh\d/, 'application/x-bzip2', ({ text }) => `bzip2 compressed data, block size = ${text[3]}00k`],
  [/^\xfd7zXZ\0/, 'application/x-xz', 'XZ compressed data'],
  [/^\x28\xb5\x2f\xfd/, 'application/zstd', 'Zstandard compressed data (v0.8+)'],
  [
    /^7z\xbc\xaf\x27\x1c/,
    'application/x-7z-compressed',
    ({ bytes }) => `7-zip archive data, version ${bytes[6]}.${bytes[7]}`,
  ],
  [/^PK\x03\x04.*word\/document\.xml/s, `${OFFICE}.wordprocessingml.document`, 'Microsoft Word 2007+'],
  [/^PK\x03\x04.*xl\/workbook\.xml/s, `${OFFICE}.spreadsheetml.sheet`, 'Microsoft Excel 2007+'],
  [/^PK\x03\x04/, 'application/zip', describeZip],
  [/^PK\x05\x06/, 'application/zip', 'Zip archive data (empty)'],
  [/^.{257}ustar {2}\0/s, 'application/x-tar', 'POSIX tar archive (GNU)'],
  [/^.{257}ustar\0/s, 'application/x-tar', 'POSIX tar archive'],
  [/^SQLite format 3\0/, 'application/vnd.sqlite3', 'SQLite 3.x database'],
  [/^\x7fELF/, 'application/x-executable', describeElf],
  [new RegExp(`^${PROGRAM_MARK}`), 'application/x-executable', 'tabshell built-in executable'],
  [
    /^\0asm/,
    'application/wasm',
    ({ bytes }) => `WebAssembly (wasm) binary module version 0x${bytes[4]}${bytes[4] === 1 ? ' (MVP)' : ''}`,
  ],
  [/^ID3[\x02-\x04]/, 'audio/mpeg', ({ bytes }) => `Audio file with ID3 version 2.${bytes[3]}.${bytes[4]}`],
  [/^OggS\0/, 'audio/ogg', 'Ogg data'],
  [/^\0\0..ftyp/s, 'video/mp4', 'ISO Media'],
  [/^wOFF/, 'font/woff', 'Web Open Font Format'],
  [/^wOF2/, 'font/woff2', 'Web Open Font Format (Version 2)'],
  [/^PAR1/, 'application/octet-stream', 'Apache Parquet'],
];

export function identifyFormat(sample: FileSample): FileKind | undefined {
  const [, mime, description] = FORMATS.find(([signature]) => signature.test(sample.text)) ?? [];
  return mime && description
    ? { mime, description: typeof description === 'string' ? description : description(sample) }
    : undefined;
}
