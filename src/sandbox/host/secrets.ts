import type { HeaderList } from '../../kernel/net/messages.ts';
import { decodeLatin1 } from '../../text/byte-strings.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';

/** Other headers, such as `accept` or a version, hold text that may rightly appear in an answer. */
const CREDENTIAL_NAME = /auth|key|token|secret|cookie|pass|session|signature|credential/i;
/** A shorter word, such as `Bearer`, is no secret, and would match by chance. */
const MIN_SECRET_LENGTH = 8;
const STAR = 0x2a;

/** Replaces the host's credentials by as many stars, for the case that a server repeats them in its answer. */
export class SecretMask {
  readonly #secrets: readonly string[];

  constructor(headers: HeaderList) {
    this.#secrets = headers
      .filter(([name]) => CREDENTIAL_NAME.test(name))
      .flatMap(([, value]) => value.split(/[\s;,"]+|=(?=[^=])/))
      .filter((word) => word.length >= MIN_SECRET_LENGTH)
      .flatMap((word) => [word, encodeURIComponent(word)]);
  }

  hideIn(text: string): string {
    return this.#secrets.reduce((hidden, secret) => hidden.replaceAll(secret, '*'.repeat(secret.length)), text);
  }

  /** The end of a block is held back while it could be the start of a secret. */
  hideInStream(read: () => Promise<Uint8Array | null>): () => Promise<Uint8Array | null> {
    if (this.#secrets.length === 0) return read;
    let held = NO_BYTES;
    return async () => {
      for (;;) {
        const block = await read();
        const bytes = concatBytes([held, block ?? NO_BYTES]);
        const text = decodeLatin1(bytes);
        for (const secret of this.#secrets)
          for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1))
            bytes.fill(STAR, at, at + secret.length);
        const end = block ? this.#startOfUnfinishedSecret(decodeLatin1(bytes)) : bytes.length;
        held = bytes.subarray(end);
        if (end > 0) return bytes.subarray(0, end);
        if (!block) return null;
      }
    };
  }

  #startOfUnfinishedSecret(text: string): number {
    let at = Math.max(0, text.length - Math.max(...this.#secrets.map(({ length }) => length)));
    while (at < text.length && !this.#secrets.some((secret) => secret.startsWith(text.slice(at)))) at++;
    return at;
  }
}
