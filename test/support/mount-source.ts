/** Storage of a host's own, over a Map. */
export function storeOf(files) {
  const store = new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
  const reads = [];
  const source = {
    list: async () => [...store].map(([path, { length }]) => ({ path, size: length })),
    async read(path, { start, end }) {
      reads.push([path, start, end]);
      return store.get(path).subarray(start, end);
    },
    write: async (path, bytes) => store.set(path, Buffer.from(bytes)),
    remove: async (path) => store.delete(path),
  };
  return { store, reads, source };
}
