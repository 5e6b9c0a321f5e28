const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

export const KEYWORDS = words(
  'if then else elif fi case esac for select while until do done in function time { } ! [[ ]] coproc',
);

/** The builtins whose arguments may be assignments. */
export const DECLARATIONS = words('declare typeset local export readonly alias');

export const UNARY_TESTS: ReadonlySet<string> = new Set(
  Array.from('abcdefghknoprstuvwxzGLNORS', (letter) => `-${letter}`),
);
export const BINARY_TESTS = words('= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef');

export const isName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);
