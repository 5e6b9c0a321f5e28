export { mkdir } from './mkdir.ts';
