export { egrep, fgrep, grep } from './grep.ts';
