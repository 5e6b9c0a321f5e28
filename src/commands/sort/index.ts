export { sort } from './sort.ts';
export { uniq } from './uniq.ts';
