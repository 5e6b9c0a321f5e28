import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

/** Names such as `recorded/jq`. */
export const caseFilesIn = (folder) =>
  readdirSync(`test/cases/${folder}`).map((name) => `${folder}/${basename(name, '.jsonl')}`);

export const casesIn = (file) =>
  readFileSync(`test/cases/${file}.jsonl`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
