export { cksum } from './cksum.ts';
export { sum } from './sum.ts';
export { b2sum, md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, shasum } from './sums.ts';
