// A commit as an e-mail: what `format-patch` writes and `am` reads.

import { byteToText, encode, joinRawBytes } from '../../../text/codec.ts';
import { GitError } from '../errors.ts';
import type { Commit } from '../store/commits.ts';
import type { Signature } from '../store/signatures.ts';
import { parseSignature } from '../store/signatures.ts';
import { lines } from '../wording.ts';
import { formatMoment, parseMoment } from './dates.ts';
import { bodyOf, subjectOf, tidy } from './message.ts';

const WIDTH = 78;
const ENCODED_WIDTH = 76;
const OPENING = '=?UTF-8?q?';
const BEYOND_ASCII = /[^\0-\x7f]/;

/** A header's line, folded and encoded as mail needs it. */
function formatField(lead: string, text: string): string {
  const rows = [lead];
  const append = (piece: string, width: number, closing: string, next: string): void => {
    if (rows[rows.length - 1].length + piece.length + closing.length <= width) rows[rows.length - 1] += piece;
    else rows.push(`${rows.pop()}${closing}`, next);
  };
  if (!BEYOND_ASCII.test(text)) {
    for (const [i, word] of text.split(/(?= )/).entries()) append(word, i > 0 ? WIDTH : Infinity, '', word);
    return rows.join('\n');
  }
  rows[0] += OPENING;
  for (const char of text) {
    const code = /[!-<>@-^`-~]/.test(char)
      ? char
      : lines(encode(char), (byte) => `=${byte.toString(16).toUpperCase().padStart(2, '0')}`, '');
    append(code, ENCODED_WIDTH, '?=', ` ${OPENING}${code}`);
  }
  return `${rows.join('\n')}?=`;
}

/** The mail's headers and message, without the patch. `tag` starts the subject, as in `PATCH 1/2`. */
export function formatMail({ oid, author, message }: Commit, tag: string): string {
  const needsQuotes = !BEYOND_ASCII.test(author.name) && /[()[\]:;@,."\\]/.test(author.name);
  const fields = [
    `From ${oid} Mon Sep 17 00:00:00 2001`,
    `${formatField('From: ', needsQuotes ? JSON.stringify(author.name) : author.name)} <${author.email}>`,
    `Date: ${formatMoment(author, 'rfc')}`,
    formatField(`Subject: [${tag}] `, subjectOf(message)),
  ];
  if (BEYOND_ASCII.test(message))
    fields.push('MIME-Version: 1.0', 'Content-Type: text/plain; charset=UTF-8', 'Content-Transfer-Encoding: 8bit');
  return `${lines(fields)}\n${bodyOf(message)}`;
}

const decodeField = (text: string): string =>
  joinRawBytes(
    text.replace(/=\?utf-8\?q\?(.*?)\?=( (?==\?))?/gi, (_, word: string) =>
      word.replaceAll('_', ' ').replace(/=(\w\w)/g, (_code, hex: string) => byteToText(Number.parseInt(hex, 16))),
    ),
  );

export const splitMails = (text: string): string[] => text.split(/^(?=From [\da-f]{40} )/m).filter(Boolean);

export function parseMail(mail: string): { author: Signature; message: string; patch: string } {
  const [, header = '', body = '', patch = ''] = /^(.*?\n)\n(.*?)^((?:---$|diff -).*)/ms.exec(mail) ?? [];
  const field = (name: string): string =>
    decodeField(new RegExp(`^${name}: (.*)`, 'm').exec(header.replace(/\n[ \t]+/g, ' '))?.[1] ?? '');
  if (!field('From')) throw new GitError('Patch format detection failed.', 128);
  return {
    author: { ...parseSignature(field('From').replaceAll('"', '')), ...parseMoment(field('Date') || 'now', undefined) },
    message: tidy(`${field('Subject').replace(/^(\[[^\]]*\]\s*)+/, '')}\n\n${body}`),
    patch,
  };
}
