/** No shell at all: what a page and a worker cost before any shell can begin. */
export const open = async () => ({ run: async () => '3', close() {} });
