// The worker calls that need large libraries. browser-engine.ts lists the same groups, and loads each on first use.
import { compressionCalls } from './compression.ts';
import { CIPHER_CALLS } from './crypto/ciphers.ts';
import { HASH_CALLS } from './crypto/hashes.ts';
import { KEY_CALLS } from './crypto/keys.ts';
import { SIGNATURE_CALLS } from './crypto/signatures.ts';
import { SYNTAX_CALLS } from './syntax/index.ts';
import { TYPESCRIPT_CALLS } from './syntax/typescript.ts';

export const libraryCalls = () => ({
  ...SYNTAX_CALLS,
  ...HASH_CALLS,
  ...compressionCalls(),
  ...TYPESCRIPT_CALLS,
  ...CIPHER_CALLS,
  ...KEY_CALLS,
  ...SIGNATURE_CALLS,
});
