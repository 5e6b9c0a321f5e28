export { PatchError } from './hunk-reader.ts';
export { type FilePatch, type PatchedFile, parsePatch, reversePatch } from './parse.ts';
export { contextOf, Patcher } from './patcher.ts';
