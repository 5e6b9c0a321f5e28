import type { Sandbox } from '../../sandbox/index.ts';
import { encode } from '../../text/codec.ts';
import type { ApprovalOptions } from '../approval.ts';
import { defineTextTool, type TextResult, type Tool } from '../tool.ts';
import { decodeText, lineDelimiterOf, PATH, readBytes } from './reading.ts';
import { type Rewrite, rewriteFile } from './writing.ts';

export const createFileTool = (
  sandbox: Sandbox,
  { approve }: ApprovalOptions,
): Tool<{ path: string; content: string }, TextResult> =>
  defineTextTool({
    name: 'create_file',
    description: 'Write a file, and make the folders that it needs. A file that exists is replaced.',
    fields: { path: PATH, content: { type: 'string', description: 'The whole text of the file.' } },
    run({ path, content: text }, options) {
      const content = encode(text);
      const prepare: Rewrite['prepare'] = async (exists) => ({
        content,
        output: `${exists ? 'Replaced' : 'Created'} ${path} (${content.length} bytes).`,
      });
      return rewriteFile(sandbox, { tool: 'create_file', path, prepare, approve }, options);
    },
  });

function findAll(text: string, wanted: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && starts.length < 100; at = text.indexOf(wanted, at + 1))
    starts.push(at);
  return starts;
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(lineDelimiterOf(text)).length;

/** The line end that an edit must use in place of `\n`, if any. read_file shows none, so a model cannot send it. */
function hiddenLineEnd(text: string, oldText: string): string | undefined {
  if (lineDelimiterOf(text) === '\r') return '\r';
  if (!text.includes('\r\n')) return undefined;
  const isMixed = /(?<!\r)\n/.test(text);
  return isMixed && text.includes(oldText) ? undefined : '\r\n';
}

function replaceOnce(text: string, oldText: string, newText: string, path: string): { text: string; line: number } {
  const lineEnd = hiddenLineEnd(text, oldText);
  const [wanted, replacement] = [oldText, newText].map((piece) => (lineEnd ? piece.replace(/\r?\n/g, lineEnd) : piece));
  const starts = findAll(text, wanted);
  if (starts.length === 0)
    throw new Error(`old_string is not in ${path}. It must match exactly, with its white space.`);
  if (starts.length > 1) {
    const lines = starts.slice(0, 10).map((start) => lineAt(text, start));
    throw new Error(
      `old_string is in ${path} more than once, at lines ${lines.join(', ')}. Add text around it to make it unique.`,
    );
  }
  return {
    text: text.slice(0, starts[0]) + replacement + text.slice(starts[0] + wanted.length),
    line: lineAt(text, starts[0]),
  };
}

export const updateFileTool = (
  sandbox: Sandbox,
  { approve }: ApprovalOptions,
): Tool<{ path: string; old_string: string; new_string: string }, TextResult> =>
  defineTextTool({
    name: 'update_file',
    description:
      'Replace one exact piece of text in a file. It must occur exactly once. The rest of the file keeps its bytes.',
    fields: {
      path: PATH,
      old_string: { type: 'string', description: 'The text to replace, without the line numbers of read_file.' },
      new_string: { type: 'string', description: 'What to put in its place.' },
    },
    run({ path, old_string: oldText, new_string: newText }, options) {
      if (oldText === '') throw new Error('old_string is empty. To write a whole file, use create_file.');
      const prepare: Rewrite['prepare'] = async () => {
        const bytes = await readBytes(sandbox, path);
        const { encoding, exact } = await decodeText(path, bytes);
        if (encoding.startsWith('utf-16') || (encoding !== 'utf-8' && /[^\0-\x7f]/.test(oldText + newText))) {
          throw new Error(`${path} is ${encoding}, not UTF-8. Convert it first: iconv -f ${encoding} -t utf-8`);
        }
        const { text, line } = replaceOnce(exact, oldText, newText, path);
        return { content: encode(text), output: `Updated ${path} at line ${line}.` };
      };
      return rewriteFile(sandbox, { tool: 'update_file', path, prepare, approve }, options);
    },
  });
