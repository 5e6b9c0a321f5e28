// From the command line to the running program.
import type { Launch, Main } from '../protocol.ts';
import { console } from './builtins/console.ts';
import { commandLine } from './builtins/parse-args.ts';
import { defineGlobals, performance } from './globals.ts';
import { run, sys } from './host.ts';
import { nextTick, runTicks } from './loop.ts';
import { BUILTINS } from './modules/builtins.ts';
import { checkFile, checkSource, createModule, createRequire, runFile, withMeta } from './modules/loader.ts';
import { resolve } from './modules/resolve.ts';
import { looksLikeModule, withoutShebang } from './modules/sources.ts';
import { process, resetClock } from './process.ts';
import { stderr, stdin, stdout } from './stdio.ts';
import { awaitMain, configureTests } from './test/runner.ts';
import { forgetRejection } from './uncaught.ts';

const UNSETTLED_AWAIT = 13;

/** The status to end with, should the program run out of work now and have set none. */
export let idleStatus = 0;

function runSource({ name, source: given, print, checkOnly, type }: Extract<Main, { kind: 'source' }>): unknown {
  const file = `${process.cwd()}/${name}`;
  const source = withoutShebang(given);
  const kind = type === 'module' || (!type && !print && looksLikeModule(source, name)) ? 'module' : 'global';
  if (checkOnly) return checkSource(source, file, kind);
  const module = createModule(file, name);
  // Here `crypto` is the module, which has all that the global one has.
  const isOffered = (key: string): boolean => key === 'crypto' || (!(key in globalThis) && /^(?!test$)\w+$/.test(key));
  defineGlobals(Object.fromEntries([...BUILTINS].filter(([key]) => isOffered(key))));
  if (kind === 'module') return run(withMeta(source, file), file, kind);
  defineGlobals({
    require: createRequire(file, module),
    module,
    exports: module.exports,
    __filename: name,
    __dirname: '.',
  });
  const value = run(source, file, kind);
  return print ? console.log(value) : undefined;
}

function runMain(main: Main): unknown {
  if (main.kind === 'source') return runSource(main);
  const file = resolve(main.path, '/', 'require');
  return main.checkOnly ? checkFile(file) : runFile(file);
}

export function launch(request: Launch): void {
  const { main, argv, env, pid, terminals, preloads } = request;
  resetClock();
  performance.timeOrigin = Date.now();
  sys('setZone', '');
  Object.assign(process.env, env);
  Object.assign(process, { pid, argv: [process.execPath, ...argv], stdin, stdout, stderr });
  if (main.kind === 'source' && main.name === '[eval]') commandLine.start = 1;
  [stdin, stdout, stderr].forEach((stream, fd) => {
    stream.isTTY = terminals[fd] || undefined;
  });
  configureTests(request);
  for (const specifier of preloads) createRequire(`${process.cwd()}/[preload]`)(specifier);
  const outcome = runMain(main);
  // After a script, `nextTick` comes before promises. A module runs as a promise job itself.
  if (!(outcome instanceof Promise)) {
    runTicks();
    return;
  }
  idleStatus = UNSETTLED_AWAIT;
  const fail = (error: unknown): void =>
    nextTick(() => {
      forgetRejection(error);
      throw error;
    });
  const settle = (): void => {
    idleStatus = 0;
  };
  awaitMain(outcome.catch(fail).then(settle));
}
