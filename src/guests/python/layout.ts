/** The version of the pinned Pyodide's interpreter. */
export const PYTHON_VERSION = '3.14.2';
export const SHORT_VERSION = '3.14';

/** The files below this folder are the worker's own. */
export const PRIVATE_ROOT = '/usr/lib';
export const STANDARD_LIBRARY = `${PRIVATE_ROOT}/python${SHORT_VERSION}`;
export const PIP_PACKAGE = `${PRIVATE_ROOT}/pip/pip`;
export const PIP_RUNNER = `${PIP_PACKAGE}/__pip-runner__.py`;
/** Where pip installs outside a virtual environment. */
export const LOCAL_PREFIX = '/usr/local';

export const sitePackages = (prefix: string): string => `${prefix}/lib/python${SHORT_VERSION}/site-packages`;

export interface PythonRequest {
  readonly argv: readonly string[];
  /** Standard output goes straight to whoever made the call, who should see each line when it is printed. */
  readonly watched: boolean;
}
