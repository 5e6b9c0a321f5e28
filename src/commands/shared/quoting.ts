import {
  escapeUnprintable,
  hasUnprintable,
  quoteArgument,
  quoteIfNeeded,
  quoteName,
  singleQuote,
} from '../../text/quote.ts';

/** A colon needs quotes only in a message. */
const needsQuotes = (name: string): boolean => quoteIfNeeded(name.replaceAll(':', '_')).length !== name.length;
const quoteRaw = (name: string): string => (hasUnprintable(name) ? singleQuote(name) : quoteName(name));
const quoteAsC = (name: string): string => `"${escapeUnprintable(name.replace(/["\\]/g, '\\$&'))}"`;

/** Spells out what is unprintable, and adds no quotes. */
export const escapeName = (name: string): string => escapeUnprintable(name.replaceAll('\\', '\\\\'));

/** The styles of `--quoting-style` and of QUOTING_STYLE. */
export const QUOTING_STYLES: ReadonlyMap<string, (name: string) => string> = new Map([
  ['literal', (name) => name],
  ['shell', (name) => (needsQuotes(name.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}]/gu, '_')) ? quoteRaw(name) : name)],
  ['shell-always', quoteRaw],
  ['shell-escape', (name) => (needsQuotes(name) ? quoteName(name) : name)],
  ['shell-escape-always', quoteName],
  ['c', quoteAsC],
  ['c-maybe', (name) => (name.includes('"') || hasUnprintable(name) ? quoteAsC(name) : name)],
  ['escape', (name) => escapeName(name).replaceAll(' ', '\\ ')],
  ['locale', quoteArgument],
  ['clocale', quoteArgument],
]);
