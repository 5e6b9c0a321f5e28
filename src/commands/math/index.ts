export { bc } from './bc/bc.ts';
export { expr } from './expr.ts';
