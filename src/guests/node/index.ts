export { node } from './command.ts';
export { npm } from './npm/npm.ts';
export { npx } from './npm/npx.ts';
