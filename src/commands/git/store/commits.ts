// The text format of commits and tags: fields, an empty line, and a message.
import { decode } from '../../../text/codec.ts';
import { recode } from './encodings.ts';
import { parseSignature, type Signature } from './signatures.ts';

export interface Commit {
  readonly oid: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Signature;
  readonly committer: Signature;
  /** The message in UTF-8, whatever `encoding` says. */
  readonly message: string;
  readonly encoding?: string;
}

export interface Tag {
  readonly type: string;
  readonly object: string;
  readonly name: string;
  readonly tagger: Signature;
  readonly message: string;
}

function parseFields(body: Uint8Array): { all(name: string): string[]; one(name: string): string; message: string } {
  const raw = decode(body);
  const encoding = /^encoding (.*)/m.exec(raw.slice(0, raw.indexOf('\n\n')))?.[1];
  const text = encoding ? decode(recode(body, encoding, 'UTF-8') ?? body) : raw;
  const gap = text.indexOf('\n\n');
  const header = (gap < 0 ? text : text.slice(0, gap)).split('\n');
  const all = (name: string): string[] =>
    header.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  return { all, one: (name) => all(name)[0] ?? '', message: gap < 0 ? '' : text.slice(gap + 2) };
}

export function parseCommit(oid: string, body: Uint8Array): Commit {
  const { all, one, message } = parseFields(body);
  return {
    oid,
    tree: one('tree'),
    parents: all('parent'),
    author: parseSignature(one('author')),
    committer: parseSignature(one('committer')),
    message,
    encoding: all('encoding')[0],
  };
}

export function parseTag(body: Uint8Array): Tag {
  const { one, message } = parseFields(body);
  return { object: one('object'), type: one('type'), name: one('tag'), tagger: parseSignature(one('tagger')), message };
}
