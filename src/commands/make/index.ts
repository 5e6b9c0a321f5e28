import { asSystemError } from '../../fs/errors.ts';
import { defineCommand, type Process, type Task } from '../../kernel/index.ts';
import { TargetBuilder } from './builder.ts';
import { BUILTIN_RULES, BUILTIN_VARIABLES } from './builtins.ts';
import { FatalMakeError, MakeContext } from './context.ts';
import { MAKE_FUNCTIONS } from './functions.ts';
import { formatMakeflags, inherit, joinNumbers, type MakeFlags, options, parseMakeflags } from './options.ts';
import { BUILTIN, MakefileReader, parseAssignment, readMakefile } from './reader.ts';
import { namesOf, timeOf, withoutDotSlash, wordsOf } from './words.ts';

const FEATURES =
  'target-specific order-only second-expansion else-if shortest-stem undefine oneshell nocomment grouped-target';
const MOST_RESTARTS = 100;

export const make = defineCommand({
  name: 'make',
  summary: 'Bring files up to date by the rules of a makefile.',
  usage: '[OPTION]... [NAME=VALUE | TARGET]...',
  options,
  notes: 'The language is that of GNU Make 4.3.',
  deviations: [
    'It lacks archive members, -lNAME prerequisites, load and guile.',
    'The built-in rules are those for C, C++ and shell scripts. No compiler comes with them.',
    '-j N holds for each sub-make by itself: there is no job server.',
  ],
  missing: ['-d', '-L', '-O', '-p', '--debug', '--trace'],
  failureStatus: 2,
  version: '(tabshell, compatible with GNU Make 4.3)',
  rewrite: joinNumbers,
  *run(proc, given, operands) {
    const flags = { ...given };
    const level = Number(proc.env.get('MAKELEVEL')) || 0;
    if (level > 0) proc.name = `make[${level}]`;
    const inherited = parseMakeflags(proc.env.get('MAKEFLAGS') ?? '');
    inherit(flags, inherited.given);
    const assignments = [...new Set([...inherited.operands, ...operands].reverse())].reverse().filter(parseAssignment);
    const goals = operands.filter((operand) => !parseAssignment(operand)).map(withoutDotSlash);
    for (const directory of flags.directory) {
      try {
        proc.fs.chdir(directory);
      } catch (error) {
        return proc.fail(`*** ${directory}: ${asSystemError(error).message}.  Stop.`);
      }
    }
    const cwd = proc.fs.getcwd();
    flags.printDirectory ||= !flags.silent && (level > 0 || flags.directory.length > 0);
    flags.printDirectory &&= !flags.noPrintDirectory;
    const announces = flags.printDirectory && !flags.question;
    if (announces) proc.stdout.print(`${proc.name}: Entering directory '${cwd}'\n`);
    let status: number | undefined;
    for (let restarts = 0; status === undefined; restarts++) {
      let builder: TargetBuilder | undefined;
      try {
        const context = yield* load(proc, { ...flags }, assignments, goals, restarts);
        builder = new TargetBuilder(context);
        if (!(yield* remakeMakefiles(context, builder, goals)))
          status = builder.status || (yield* makeGoals(context, builder, goals));
        else if (restarts === MOST_RESTARTS) throw context.stop('the makefiles are remade without end');
      } catch (error) {
        if (!(error instanceof FatalMakeError)) throw error;
        proc.printError(`${error.message}\n`);
        status = 2;
      }
      if (builder) yield* builder.finish();
    }
    if (announces) proc.stdout.print(`${proc.name}: Leaving directory '${cwd}'\n`);
    return status;
  },
});

/** Sets the first variables and reads the makefiles. */
function* load(
  proc: Process,
  flags: MakeFlags,
  assignments: string[],
  goals: string[],
  restarts: number,
): Task<MakeContext> {
  const context: MakeContext = new MakeContext(proc, flags, MAKE_FUNCTIONS, (text, scope) =>
    new MakefileReader(context, text, scope).read(),
  );
  const { globals, rules } = context;
  defineFirstVariables(context, goals, restarts);
  for (const text of assignments) {
    const assignment = parseAssignment(text);
    if (assignment) yield* context.assign({ ...assignment, origin: 'command line' }, globals);
  }
  context.define('MAKEFLAGS', formatMakeflags(flags, []), 'file', true);
  if (!flags.noBuiltinRules && !flags.noBuiltinVariables)
    yield* new MakefileReader(context, BUILTIN_RULES, globals, BUILTIN).read();
  for (const text of flags.eval) yield* context.evaluate(text, globals);
  for (const name of wordsOf(yield* context.valueOf('MAKEFILES'))) yield* readMakefile(context, name, true);
  const usual = ['GNUmakefile', 'makefile', 'Makefile'].filter((name) => proc.fs.find(name)).slice(0, 1);
  for (const name of flags.file.length > 0 ? flags.file : usual)
    yield* readMakefile(context, withoutDotSlash(name), false);

  const added = parseMakeflags(yield* context.valueOf('MAKEFLAGS'));
  inherit(flags, added.given);
  flags.printDirectory &&= !flags.noPrintDirectory;
  context.define('MAKEFLAGS', formatMakeflags(flags, [...added.operands, ...assignments]), 'file', true);
  context.define('MFLAGS', formatMakeflags(flags, []).replace(/^\w/, '-$&').trim(), 'file', true);
  if (flags.noBuiltinRules)
    for (const target of rules.targets.values())
      if (target.recipe?.[0].place === BUILTIN && target.name[0] === '.') target.recipe = undefined;
  rules.searchPaths.push({
    pattern: '%',
    directories: wordsOf((yield* context.valueOf('VPATH')).replaceAll(':', ' ')),
  });
  rules.convertSuffixRules();
  return context;
}

/** Defines the built-in variables, those of the environment, and those that describe this run. */
function defineFirstVariables(context: MakeContext, goals: string[], restarts: number): void {
  const { proc, flags, globals } = context;
  if (!flags.noBuiltinVariables)
    for (const [name, value] of Object.entries(BUILTIN_VARIABLES))
      globals.table.set(name, { value, origin: 'default' });
  const facts = {
    MAKE: proc.argv[0],
    MAKE_COMMAND: proc.argv[0],
    MAKE_VERSION: '4.3',
    MAKE_HOST: 'tabshell',
    '.FEATURES': FEATURES,
    '.SHELLFLAGS': '-c',
    MAKELEVEL: '0',
  };
  for (const [name, value] of Object.entries(facts)) context.define(name, value);
  const origin = flags.environmentOverrides ? 'environment override' : 'environment';
  for (const [name, value] of proc.env) globals.table.set(name, { value, origin, exported: true });
  context.define('SHELL', '/bin/sh');
  context.define('CURDIR', proc.fs.getcwd(), 'file');
  context.define('MAKEFILE_LIST', '', 'file');
  if (goals.length > 0) context.define('MAKECMDGOALS', goals.join(' '));
  if (restarts > 0) context.define('MAKE_RESTARTS', String(restarts));
}

/** Brings the makefiles themselves up to date. Returns `true` if one changed, so that all must be read again. */
function* remakeMakefiles(context: MakeContext, builder: TargetBuilder, goals: string[]): Task<boolean> {
  const { proc, flags, rules, makefiles } = context;
  const times = makefiles.map(({ name }) => timeOf(proc.fs, name));
  builder.flags = { ...flags, dryRun: false, touch: false, question: false, alwaysMake: false };
  for (const { name, optional, missingAt } of [...makefiles].reverse()) {
    const isAlwaysDue = rules.targets.get(name)?.parts?.some((part) => part.recipe && part.prerequisites.length === 0);
    if (isAlwaysDue || (goals.includes(name) && (flags.dryRun || flags.touch || flags.question))) continue;
    builder.quiet = optional;
    const hadFailed = builder.status !== 0;
    yield* builder.build([name]);
    if (missingAt && !hadFailed && builder.status !== 0)
      proc.printError(`${missingAt}: ${name}: No such file or directory\n`);
  }
  builder.quiet = false;
  builder.flags = flags;
  return (
    builder.status === 0 &&
    makefiles.some(({ name }, i) => !rules.lists('.PHONY', name) && timeOf(proc.fs, name) !== times[i])
  );
}

function* makeGoals(context: MakeContext, builder: TargetBuilder, given: string[]): Task<number> {
  const { proc, flags, rules } = context;
  const goals = given.length > 0 ? given : namesOf(yield* context.valueOf('.DEFAULT_GOAL'));
  if (goals.length === 0)
    throw context.stop(context.makefiles.length > 0 ? 'No targets' : 'No targets specified and no makefile found');
  yield* builder.build(goals, ({ name, recipe, parts }, result, worked) => {
    if (result !== 'done' || worked || flags.silent || flags.question || rules.covers('.SILENT')) return;
    const isFile = (recipe ?? parts?.[0].recipe) && !rules.lists('.PHONY', name);
    proc.stdout.print(`${proc.name}: ${isFile ? `'${name}' is up to date` : `Nothing to be done for '${name}'`}.\n`);
  });
  return builder.status;
}
