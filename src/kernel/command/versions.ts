// Which GNU release each command follows. Scripts look for "GNU" in `--version`, and else take their BSD branch.

const COMMANDS_BY_RELEASE: Readonly<Record<string, string>> = {
  'coreutils 9.1': `arch b2sum base32 base64 basename basenc cat chgrp chmod chown cksum comm cp csplit cut date dd df
    dirname du env expand expr factor fmt fold groups head id install join link ln ls md5sum mkdir mkfifo mktemp mv nice
    nl nohup nproc numfmt od paste pr printenv readlink realpath rm rmdir seq sha1sum sha224sum sha256sum sha384sum
    sha512sum shred shuf sleep sort split stat stdbuf sum sync tac tail tee timeout touch tr truncate tsort tty uname
    unexpand uniq unlink wc whoami yes`,
  'findutils 4.9.0': 'find xargs',
  'diffutils 3.8': 'cmp diff',
  'patch 2.7.6': 'patch',
  'tar 1.34': 'tar',
  'gzip 1.12': 'gunzip gzip zcat zgrep',
  'bc 1.07.1': 'bc',
  'gettext-runtime 0.21': 'envsubst',
};

/** What `--version` prints after the name of a command that gives no version of its own. */
export function versionOf(name: string): string {
  const [release] = Object.entries(COMMANDS_BY_RELEASE).find(([, names]) => names.split(/\s+/).includes(name)) ?? [];
  return release ? `(tabshell, compatible with GNU ${release})` : '(tabshell)';
}
