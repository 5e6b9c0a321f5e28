export { gunzip, gzip, zcat } from './gzip.ts';
export { tar } from './tar/index.ts';
export { zgrep } from './zgrep.ts';
export { unzip } from './zip/unzip.ts';
export { zip } from './zip/zip.ts';
export { zipinfo } from './zip/zipinfo.ts';
