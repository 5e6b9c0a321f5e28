export const HOME = '/home/user';
/** Where a sandbox's first files go, and where its calls start. */
export const WORKSPACE = '/workspace';
