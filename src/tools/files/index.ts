import type { Sandbox } from '../../sandbox/index.ts';
import type { ApprovalOptions } from '../approval.ts';
import { createFileTool, updateFileTool } from './editing.ts';
import { readFileTool } from './reading.ts';
import { globTool, grepTool, listDirectoryTool } from './searching.ts';

/** The file tools by name, ready to be spread into `tools:`. */
export const createFileTools = (sandbox: Sandbox, options: ApprovalOptions = {}) => ({
  read_file: readFileTool(sandbox),
  create_file: createFileTool(sandbox, options),
  update_file: updateFileTool(sandbox, options),
  list_directory: listDirectoryTool(sandbox),
  glob: globTool(sandbox),
  grep: grepTool(sandbox),
});
