export { cat } from './cat.ts';
export { head } from './head.ts';
export { yes } from './yes.ts';
