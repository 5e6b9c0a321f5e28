export { cat } from './cat.ts';
export { head } from './head.ts';
export { rev } from './rev.ts';
export { seq } from './seq.ts';
export { tee } from './tee.ts';
export { wc } from './wc.ts';
export { yes } from './yes.ts';
