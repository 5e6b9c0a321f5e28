// The patch format that OpenAI's models write. Its hunks have no line numbers: their context places them.
import { dirName, resolvePath } from '../../fs/paths.ts';
import { CommandError, defineCommand, type Process, readText, type Task } from '../../kernel/index.ts';

interface Hunk {
  /** The `@@` lines, each of which must be found before the hunk. */
  readonly anchors: string[];
  /** The hunk's lines. Each starts with a space, `-` or `+`. */
  readonly lines: string[];
  atEnd?: boolean;
}

interface Section {
  readonly action: string;
  readonly path: string;
  readonly hunks: Hunk[];
  movedTo?: string;
}

function parse(text: string): Section[] {
  const lines = text.trim().split(/\r?\n/);
  if (lines[0].trim() !== '*** Begin Patch')
    throw new CommandError("the first line of the patch must be '*** Begin Patch'");
  if (lines.pop()?.trim() !== '*** End Patch')
    throw new CommandError("the last line of the patch must be '*** End Patch'");
  const sections: Section[] = [];
  for (const [index, line] of lines.entries()) {
    const [, action, path] = /^\*\*\* (Add|Delete|Update) File: (.+?)\s*$/.exec(line) ?? [];
    const section = sections.at(-1);
    const updates = section?.action === 'Update';
    const hunk = section?.hunks.at(-1);
    if (action) sections.push({ action, path, hunks: [] });
    else if (index === 0 || (line === '' && (!hunk || hunk.atEnd || lines[index + 1]?.startsWith('*** ') !== false)))
      continue;
    else if (updates && !hunk && line.startsWith('*** Move to: ')) section.movedTo = line.slice(13).trim();
    else if (updates && hunk && line.trim() === '*** End of File') hunk.atEnd = true;
    else if (updates && line.startsWith('@@')) {
      const anchors = [line.replace(/^@@( -\d[\d,]* \+[\d,]+ @@.*)?/, '').trim()].filter(Boolean);
      if (hunk?.lines.length === 0) hunk.anchors.push(...anchors);
      else section.hunks.push({ anchors, lines: [] });
    } else if (section && (updates ? /^([ +-]|$)/.test(line) : section.action === 'Add' && line[0] === '+')) {
      if (hunk) hunk.lines.push(line || ' ');
      else section.hunks.push({ anchors: [], lines: [line] });
    } else throw new CommandError(`line ${index + 1} of the patch is neither a header nor a line of a hunk: ${line}`);
  }
  if (sections.length === 0) throw new CommandError('the patch changes no file');
  return sections;
}

/** Ways to compare lines, strictest first. The last takes typographic dashes, quotes and spaces as plain ones. */
const COMPARISONS: ((line: string) => string)[] = [
  (line) => line.replace(/\r$/, ''),
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) =>
    line
      .trim()
      .replace(/[\u2010-\u2015\u2212]/g, '-')
      .replace(/[\u2018-\u201b]/g, "'")
      .replace(/[\u201c-\u201f]/g, '"')
      .replace(/\s/g, ' '),
];

function find(lines: string[], wanted: string[], from: number): number {
  for (const plain of COMPARISONS) {
    const sought = wanted.map(plain);
    for (let at = from; at + sought.length <= lines.length; at++)
      if (sought.every((line, i) => plain(lines[at + i]) === line)) return at;
  }
  return -1;
}

/**
 * Applies a section's hunks to a text. Lines of context, the BOM and the kind of line end stay as the file has them.
 */
function update(text: string, { path, hunks }: Section): string {
  const bom = text[0] === '\ufeff' ? text[0] : '';
  const ending = /^[^\n]*\r\n/.test(text) ? '\r' : '';
  const isOpenEnded = text !== bom && !text.endsWith('\n');
  const lines = (text.slice(bom.length) + (isOpenEnded ? `${ending}\n` : '')).split('\n').slice(0, -1);
  let from = 0;
  for (const hunk of hunks) {
    const old = hunk.lines.filter((line) => line[0] !== '+').map((line) => line.slice(1));
    for (const anchor of hunk.anchors) {
      const at = find(lines, [anchor], from);
      if (at < 0) throw new CommandError(`Failed to find context '${anchor}' in ${path}`);
      from = old[0]?.trim() === anchor ? at : at + 1;
    }
    const atEnd = hunk.atEnd || (old.length === 0 && hunk.anchors.length === 0);
    from = find(lines, old, atEnd ? Math.max(lines.length - old.length, from) : from);
    if (from < 0) throw new CommandError(`Failed to find expected lines in ${path}:\n${old.join('\n')}`);
    for (const line of hunk.lines) {
      if (line[0] === '-') lines.splice(from, 1);
      else if (line[0] === '+') lines.splice(from++, 0, line.slice(1) + ending);
      else from++;
    }
  }
  const result = bom + lines.map((line) => `${line}\n`).join('');
  return isOpenEnded ? result.replace(/\r?\n$/, '') : result;
}

/** Works out every file's new text, or `undefined` for one that goes, before anything is written. */
function* plan(proc: Process, sections: Section[]): Task<Map<string, { text?: string; mode?: number }>> {
  const { fs } = proc;
  const planned = new Map<string, { text?: string; mode?: number }>();
  const absolute = (path: string): string => resolvePath(fs.getcwd(), path);
  const exists = (path: string): boolean =>
    planned.has(path) ? planned.get(path)?.text !== undefined : fs.find(path, false) !== undefined;
  for (const section of sections) {
    const { action, hunks, movedTo } = section;
    const path = absolute(section.path);
    const target = absolute(movedTo ?? path);
    if (fs.isDirectory(path)) throw new CommandError(`${section.path}: Is a directory`);
    if (action !== 'Add' && !exists(path)) throw new CommandError(`${section.path}: No such file or directory`);
    if (target !== path && exists(target)) throw new CommandError(`${movedTo}: File exists`);
    if (action !== 'Delete' && fs.find(target) && !fs.allows(target, 2))
      throw new CommandError(`${section.path}: Permission denied`);
    if (action === 'Delete') planned.set(path, {});
    else if (action === 'Add')
      planned.set(path, { text: (hunks[0]?.lines ?? []).map((line) => `${line.slice(1)}\n`).join('') });
    else if (hunks.length === 0 && !movedTo) throw new CommandError(`the update of ${section.path} has no hunk`);
    else {
      const text = update(planned.get(path)?.text ?? (yield* readText(proc, path)), section);
      if (target !== path) planned.set(path, {});
      planned.set(target, { text, mode: fs.find(path)?.mode });
    }
  }
  return planned;
}

export const applyPatch = defineCommand({
  name: 'apply_patch',
  summary:
    "Apply a patch in OpenAI's format, from the argument or standard input. Where a hunk does not fit, nothing changes.",
  usage: '[PATCH]',
  notes: `*** Begin Patch
*** Add File: PATH
+a line
*** Update File: PATH
*** Move to: NEW_PATH
@@ a line above the change
 context
-old
+new
*** Delete File: PATH
*** End Patch`,
  operands: [0, 1],
  *run(proc, _, [argument]) {
    const { fs } = proc;
    const sections = parse(argument ?? (yield* readText(proc, '-')));
    const planned = yield* plan(proc, sections);
    // Removals come last, so that a failure to write loses nothing.
    for (const [path, { text, mode }] of planned) {
      if (text === undefined) continue;
      fs.mkdirAll(dirName(path));
      fs.writeFile(path, text, mode);
    }
    for (const [path, { text }] of planned) if (text === undefined && fs.find(path, false)) fs.unlink(path);
    proc.stdout.print('Success. Updated the following files:\n');
    for (const [kind, letter] of Object.entries({ Add: 'A', Update: 'M', Delete: 'D' })) {
      for (const { action, path, movedTo } of sections)
        if (action === kind) proc.stdout.print(`${letter} ${movedTo ?? path}\n`);
    }
  },
});
