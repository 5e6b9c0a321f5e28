export { curl } from './curl.ts';
export { nc } from './nc.ts';
export { ss } from './ss.ts';
export { wget } from './wget.ts';
