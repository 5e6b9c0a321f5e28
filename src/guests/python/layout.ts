/** The version of the pinned Pyodide's interpreter. */
export const PYTHON_VERSION = '3.14.2';
export const SHORT_VERSION = '3.14';

export const STANDARD_LIBRARY = `/usr/lib/python${SHORT_VERSION}`;
/** Where pip installs outside a virtual environment. */
export const LOCAL_PREFIX = '/usr/local';

export const sitePackages = (prefix: string): string => `${prefix}/lib/python${SHORT_VERSION}/site-packages`;

export interface PythonRequest {
  readonly argv: readonly string[];
  /** Standard output goes straight to whoever made the call, who should see each line when it is printed. */
  readonly watched: boolean;
}
