export { awk, gawk, nawk } from './awk.ts';
