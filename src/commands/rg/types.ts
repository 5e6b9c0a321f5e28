import { CommandError } from '../../kernel/index.ts';
import type { RipgrepFlags } from './options.ts';

const SHELL_FILES = '.bash_login .bash_logout .bash_profile .bashrc .cshrc .kshrc .profile bashrc profile';
const ZSH_FILES = '*.zsh .zlogin .zlogout .zprofile .zshenv .zshrc zlogin zlogout zprofile zshenv zshrc';

/** The common types, as the names of each and then its globs. */
const KNOWN = {
  asm: '*.S *.asm *.s',
  awk: '*.awk',
  c: '*.[chH] *.[chH].in *.cats',
  clojure: '*.clj *.cljc *.cljs *.cljx',
  cmake: '*.cmake CMakeLists.txt',
  config: '*.cfg *.conf *.config *.ini',
  cpp: '*.[ChH] *.[ChH].in *.[ch]pp *.[ch]pp.in *.[ch]xx *.[ch]xx.in *.cc *.cc.in *.hh *.hh.in *.inl',
  'cs csharp': '*.cs',
  css: '*.css *.scss',
  csv: '*.csv',
  dart: '*.dart',
  diff: '*.diff *.patch',
  docker: '*Dockerfile*',
  elixir: '*.eex *.ex *.exs',
  erlang: '*.erl *.hrl',
  go: '*.go',
  gradle: '*.gradle',
  groovy: '*.gradle *.groovy',
  h: '*.h *.hpp',
  haskell: '*.c2hs *.cpphs *.hs *.hsc *.lhs',
  html: '*.ejs *.htm *.html',
  java: '*.java *.jsp *.jspx *.properties',
  js: '*.js *.jsx *.vue',
  json: '*.json composer.lock',
  jsonl: '*.jsonl',
  julia: '*.jl',
  jupyter: '*.ipynb *.jpynb',
  kotlin: '*.kt *.kts',
  less: '*.less',
  lock: '*.lock package-lock.json',
  log: '*.log',
  lua: '*.lua',
  make: '*.mak *.mk [Gg][Nn][Uu]makefile [Mm]akefile [Mm]akefile.am [Mm]akefile.in',
  'markdown md': '*.markdown *.md *.mdown *.mkdn',
  nix: '*.nix',
  objc: '*.h *.m',
  ocaml: '*.ml *.mli *.mll *.mly',
  perl: '*.PL *.perl *.pl *.plh *.plx *.pm *.t',
  php: '*.php *.php3 *.php4 *.php5 *.phtml',
  protobuf: '*.proto',
  py: '*.py',
  r: '*.R *.Rmd *.Rnw *.r',
  readme: '*README README*',
  rst: '*.rst',
  ruby: '*.gemspec *.rb *.rbw .irbrc Gemfile Rakefile config.ru',
  rust: '*.rs',
  sass: '*.sass *.scss',
  scala: '*.sbt *.scala',
  sh: `*.bash *.bashrc *.csh *.cshrc *.ksh *.kshrc *.sh *.tcsh ${SHELL_FILES} ${ZSH_FILES}`,
  sql: '*.psql *.sql',
  svg: '*.svg',
  swift: '*.swift',
  tex: '*.bib *.cls *.dtx *.ins *.ltx *.sty *.tex',
  tf: '*.tf',
  toml: '*.toml Cargo.lock',
  ts: '*.ts *.tsx',
  txt: '*.txt',
  vim: '*.vim',
  xml: '*.dtd *.rng *.sch *.xhtml *.xjb *.xml *.xml.dist *.xsd *.xsl *.xslt',
  yaml: '*.yaml *.yml',
  zig: '*.zig',
  zsh: ZSH_FILES,
};

export function defineTypes({ typeAdd, typeClear }: RipgrepFlags): Map<string, string[]> {
  const types = new Map<string, string[]>();
  for (const [names, globs] of Object.entries(KNOWN))
    for (const name of names.split(' ')) types.set(name, globs.split(' '));
  for (const name of typeClear) types.delete(name);
  for (const definition of typeAdd) {
    const [, name, includes, glob] = /^(\w+):(include:)?(.+)$/.exec(definition) ?? [];
    if (!name) throw new CommandError('invalid definition (format is type:glob, e.g., html:*.html)');
    const added = includes ? glob.split(',').flatMap((other) => globsOf(types, other)) : [glob];
    types.set(name, [...(types.get(name) ?? []), ...added]);
  }
  return types;
}

export function globsOf(types: ReadonlyMap<string, string[]>, name: string): string[] {
  const globs = name === 'all' ? [...types.values()].flat() : types.get(name);
  if (!globs) throw new CommandError(`unrecognized file type: ${name}`);
  return globs;
}
