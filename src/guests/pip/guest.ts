export { start } from '../python/guest.ts';
