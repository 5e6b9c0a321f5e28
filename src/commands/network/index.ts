export { curl } from './curl.ts';
export { wget } from './wget.ts';
