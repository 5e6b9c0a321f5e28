export { applyPatch } from './apply-patch.ts';
export { cmp } from './cmp.ts';
export { diff } from './diff/diff.ts';
export { patch } from './patch/patch.ts';
