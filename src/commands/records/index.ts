export { comm } from './comm.ts';
export { csplit } from './csplit.ts';
export { factor } from './factor.ts';
export { join } from './join.ts';
export { paste } from './paste.ts';
export { shuf } from './shuf.ts';
export { split } from './split.ts';
export { tsort } from './tsort.ts';
