export { dd } from './dd.ts';
export { df } from './df.ts';
export { du } from './du.ts';
export { file } from './file/index.ts';
export { shred } from './shred.ts';
export { tree } from './tree/index.ts';
