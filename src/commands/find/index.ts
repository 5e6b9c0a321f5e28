export { find } from './find.ts';
export { xargs } from './xargs.ts';
