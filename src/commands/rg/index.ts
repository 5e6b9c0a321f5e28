export { rg } from './rg.ts';
