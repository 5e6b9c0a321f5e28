export { egrep, fgrep, grep, rgrep } from './grep.ts';
