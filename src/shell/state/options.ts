const SET_NAMES = [
  ...['allexport', 'braceexpand', 'emacs', 'errexit', 'errtrace', 'functrace', 'hashall', 'histexpand', 'history'],
  ...['ignoreeof', 'interactive-comments', 'keyword', 'monitor', 'noclobber', 'noexec', 'noglob', 'nolog', 'notify'],
  ...['nounset', 'onecmd', 'physical', 'pipefail', 'posix', 'privileged', 'verbose', 'vi', 'xtrace'],
] as const;

const SHOPT_NAMES = [
  ...['autocd', 'assoc_expand_once', 'cdable_vars', 'cdspell', 'checkhash', 'checkjobs', 'checkwinsize', 'cmdhist'],
  ...['compat31', 'compat32', 'compat40', 'compat41', 'compat42', 'compat43', 'compat44', 'complete_fullquote'],
  ...['direxpand', 'dirspell', 'dotglob', 'execfail', 'expand_aliases', 'extdebug', 'extglob', 'extquote', 'failglob'],
  ...['force_fignore', 'globasciiranges', 'globskipdots', 'globstar', 'gnu_errfmt', 'histappend', 'histreedit'],
  ...['histverify', 'hostcomplete', 'huponexit', 'inherit_errexit', 'interactive_comments', 'lastpipe', 'lithist'],
  ...['localvar_inherit', 'localvar_unset', 'login_shell', 'mailwarn', 'no_empty_cmd_completion', 'nocaseglob'],
  ...['nocasematch', 'noexpand_translation', 'nullglob', 'patsub_replacement', 'progcomp', 'progcomp_alias'],
  ...['promptvars', 'restricted_shell', 'shift_verbose', 'sourcepath', 'varredir_close', 'xpg_echo'],
] as const;

export type OptionName = (typeof SET_NAMES)[number] | (typeof SHOPT_NAMES)[number];

/** Never changed in place, so subshells and `local -` can hold on to one. */
export type ShellOptionValues = Readonly<Record<OptionName, boolean>>;

export const SET_OPTIONS: readonly OptionName[] = SET_NAMES;
export const SHOPT_OPTIONS: readonly OptionName[] = SHOPT_NAMES;

const ON_AT_START: readonly OptionName[] = [
  ...(['braceexpand', 'hashall', 'interactive-comments', 'checkwinsize', 'cmdhist', 'complete_fullquote'] as const),
  ...([
    'extquote',
    'force_fignore',
    'globasciiranges',
    'globskipdots',
    'hostcomplete',
    'interactive_comments',
  ] as const),
  ...(['patsub_replacement', 'progcomp', 'promptvars', 'sourcepath'] as const),
];

export const DEFAULT_OPTIONS = Object.fromEntries(
  [...SET_NAMES, ...SHOPT_NAMES].map((name) => [name, ON_AT_START.includes(name)]),
) as ShellOptionValues;

/** In the order of `$-`. */
export const OPTION_LETTERS: ReadonlyMap<string, OptionName> = new Map(
  Object.entries({
    a: 'allexport',
    b: 'notify',
    e: 'errexit',
    f: 'noglob',
    h: 'hashall',
    k: 'keyword',
    m: 'monitor',
    n: 'noexec',
    p: 'privileged',
    t: 'onecmd',
    u: 'nounset',
    v: 'verbose',
    x: 'xtrace',
    B: 'braceexpand',
    C: 'noclobber',
    E: 'errtrace',
    H: 'histexpand',
    P: 'physical',
    T: 'functrace',
  } as const),
);

/** Switches an option, and those that follow from it. */
export function withOption(options: ShellOptionValues, name: OptionName, on: boolean): ShellOptionValues {
  const changed = { ...options, [name]: on };
  if (name === 'posix') changed.expand_aliases = on;
  if (name === 'posix' && on) changed.inherit_errexit = true;
  if (name === 'extdebug') Object.assign(changed, { errtrace: on, functrace: on });
  if (on && (name === 'vi' || name === 'emacs')) changed[name === 'vi' ? 'emacs' : 'vi'] = false;
  return changed;
}
