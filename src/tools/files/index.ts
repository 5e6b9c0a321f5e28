import type { Sandbox } from '../../sandbox/index.ts';
import { createFileTool, updateFileTool } from './editing.ts';
import { readFileTool } from './reading.ts';
import { globTool, grepTool, listDirectoryTool } from './searching.ts';

/** The file tools by name, ready to be spread into `tools:`. */
export const createFileTools = (sandbox: Sandbox) => ({
  read_file: readFileTool(sandbox),
  create_file: createFileTool(sandbox),
  update_file: updateFileTool(sandbox),
  list_directory: listDirectoryTool(sandbox),
  glob: globTool(sandbox),
  grep: grepTool(sandbox),
});
