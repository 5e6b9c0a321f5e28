export { base32, base64, basenc } from './base.ts';
export { hd, hexdump } from './hexdump.ts';
export { iconv } from './iconv.ts';
export { dos2unix, unix2dos } from './line-ends.ts';
export { od } from './od.ts';
export { strings } from './strings.ts';
export { xxd } from './xxd.ts';
