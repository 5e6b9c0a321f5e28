// The polyfills have the types of the Node modules that they copy. They are imported by file name, so that a bundler
// cannot take them for Node's own modules.
declare module 'assert/build/assert.js' {
  export { default } from 'node:assert';
}
declare module 'assert/build/internal/util/comparisons.js' {
  const comparisons: object;
  export default comparisons;
}
declare module 'events/events.js' {
  export { default } from 'node:events';
}
declare module 'path-browserify' {
  export { default } from 'node:path';
}
declare module 'readable-stream' {
  export { default } from 'node:stream';
}
declare module 'string_decoder/lib/string_decoder.js' {
  export { StringDecoder } from 'node:string_decoder';
}
declare module 'util/util.js' {
  export { default } from 'node:util';
}
declare module 'process/browser.js' {
  const shim: { nextTick: unknown };
  export default shim;
}
declare module '@ungap/structured-clone' {
  export function serialize(value: unknown): unknown;
  export function deserialize(records: unknown): unknown;
}
