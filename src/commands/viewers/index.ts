export { less, more } from './pagers.ts';
export { tail } from './tail.ts';
