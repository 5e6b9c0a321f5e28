// Turns a file's bytes into the editor's text and back, keeping a BOM and the kind of line ends.

export const MAX_BYTES = 5 * 2 ** 20;
const BOM = '\ufeff';

export interface TextFile {
  readonly bytes: Uint8Array;
  /** Without the BOM, and with `\n` for CRLF. A file that mixes line ends keeps its `\r`s in the text. */
  readonly text: string;
  readonly hasBom: boolean;
  readonly usesCrlf: boolean;
}

/** Gives nothing where saving the bytes as text would damage them. */
export function decodeFile(bytes: Uint8Array): TextFile | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    const raw = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    const hasBom = raw.startsWith(BOM);
    const usesCrlf = raw.includes('\r\n') && !/(?<!\r)\n/.test(raw);
    return {
      bytes,
      text: (usesCrlf ? raw.replaceAll('\r\n', '\n') : raw).slice(hasBom ? BOM.length : 0),
      hasBom,
      usesCrlf,
    };
  } catch {
    return undefined;
  }
}

/** Another text in the same format. */
export function withText(file: TextFile, text: string): TextFile {
  const raw = (file.hasBom ? BOM : '') + (file.usesCrlf ? text.replaceAll('\n', '\r\n') : text);
  return { ...file, text, bytes: new TextEncoder().encode(raw) };
}
