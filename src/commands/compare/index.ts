export { cmp } from './cmp.ts';
export { diff } from './diff/diff.ts';
export { patch } from './patch/patch.ts';
