export { column } from './column.ts';
export { envsubst } from './envsubst.ts';
export { fmt } from './fmt.ts';
export { fold } from './fold.ts';
export { nl } from './nl.ts';
export { numfmt } from './numfmt.ts';
export { pr } from './pr.ts';
export { expand, unexpand } from './tabs.ts';
