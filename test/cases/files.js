import { readdirSync, readFileSync } from 'node:fs';
import { parseCases } from './format.js';

/** The paths of the `.cases` files in a folder and below it. */
export const caseFilesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.cases'))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`)
    .sort();

/** The cases of these `.cases` files and folders. Each has the path of its `file` too. */
export const casesIn = (...paths) =>
  paths
    .flatMap((path) => (path.endsWith('.cases') ? [path] : caseFilesUnder(path)))
    .flatMap((file) => parseCases(readFileSync(file, 'utf8')).cases.map((one) => ({ file, ...one })));
