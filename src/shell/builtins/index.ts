import type { Builtin } from '../state/shell.ts';
import { alias, unalias } from './alias.ts';
import { compgen, complete } from './completion.ts';
import { declare, exportNames, local, readonly, typeset } from './declare.ts';
import { cd, dirs, popd, pushd, pwd } from './directories.ts';
import { echo } from './echo.ts';
import { arithmetic, breakLoop, caller, colon, continueLoop, exit, fail, leave, shift, succeed } from './flow.ts';
import { getopts } from './getopts.ts';
import { bg, disown, fg, jobs, wait } from './jobs.ts';
import { printf } from './printf.ts';
import { bind, compopt, fc, history, logout, suspend, times, ulimit, umask } from './process.ts';
import { mapfile, read, readarray } from './read.ts';
import { builtin, command, dot, evaluateArguments, exec, sourceFile } from './run.ts';
import { set, shopt } from './set.ts';
import { kill, trap } from './signals.ts';
import { bracket, test } from './test.ts';
import { enable, hash, help, type } from './type.ts';
import { unset } from './unset.ts';

const ALL = [
  ...[colon, succeed, fail, exit, leave, breakLoop, continueLoop, shift, arithmetic, caller],
  ...[evaluateArguments, sourceFile, dot, exec, command, builtin, type, hash, enable, help, alias, unalias],
  ...[declare, typeset, local, exportNames, readonly, unset, set, shopt, getopts],
  ...[echo, printf, read, mapfile, readarray, test, bracket, cd, pwd, dirs, pushd, popd],
  ...[trap, kill, jobs, wait, disown, fg, bg, umask, ulimit, times],
  ...[history, compgen, complete, compopt, bind, fc, logout, suspend],
];

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(ALL.map((one) => [one.name, one]));
