import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { createSandbox } from 'tabshell';
import { expect } from 'vitest';
import { damageTo, property, soupOf } from '../support/property.ts';

const LIMITS = {
  stringBytes: 1e6,
  memoryBytes: 1e7,
  fileBytes: 1e7,
  words: 1e4,
  processes: 50,
  callDepth: 50,
  outputBytes: 1e5,
};

/** Runs a program on some input. Whatever it makes of that, the fault must never be ours. */
async function expectNoBug(argv, files = {}) {
  const sandbox = await createSandbox({ worker: false, limits: LIMITS, files: { f: 'a b\nab 12\n', ...files } });
  const { output } = await sandbox
    .execFile(argv[0], argv.slice(1), { timeoutMs: 200 })
    .finally(() => sandbox.dispose());
  expect(output).not.toMatch(/internal error|limit of the engine/);
}

const split = (text) => text.split(' ').map((piece) => piece.replaceAll('_', ' ').replaceAll('¶', '\n'));

const BASH = split(
  String.raw`_ _ _ ; ¶ & && || | ( ) {_ _} (( )) [[_ _]] [_ _] if_ ;then_ ;else_ ;fi for_x_in_ while_ ;do_ ;done case_ _in_ ;; esac f() f ! < > >& 2>&1 <<E¶ ¶E¶ <<< <( $( $(( $[ ' " \ $' $x $@ $# $? x a = += x= a=( [ ] [@] [0] [-1] 0 1 -1 .. , * ? ~ # % / : :- := ^ @Q @A @K @P == =~ -v_ -eq_ ++ ** echo_ printf_ %d %*s %(%F)T declare_ local_ -A_ -a_ -n_ -i_ -p_ unset_ read_ eval_ set_ shift trap_ EXIT return break exec_ wait getopts_ mapfile_ let_ alias_ type_ cd_ pushd_ compgen_ -W_`,
).concat('`', '${', '${#', '${!', '${x', '${a[', '}');

property(
  'bash gives a result or its own error',
  [soupOf(BASH)],
  (script) => expectNoBug(['bash', '-c', '--', `x=1; a=(1 2); ${script}`]),
  3000,
);

const AWK = split(
  `_ { } ( ) [ ] ; ¶ , BEGIN END print_ printf_ getline_ if else_ while for _in_ do_ delete_ function_f return_ next exit_ f( x a $ $0 NF NR FS RS 0 1 -1 1e9 "s" "%*d" "%c" " / /a/ = += ++ - * ^ % < > | ~ ! ? : && substr( split( gsub( match( length sprintf( gensub( asort( index( strftime( close(`,
);
property(
  'awk gives a result or its own error',
  [soupOf(AWK)],
  (program) => expectNoBug(['awk', '--', program.length % 2 ? `{${program}}` : program, 'f']),
  1000,
);

const REGEX = split(
  String.raw`a b . * + ? | ( ) \( \) [ ] [^ - ^ $ { } \{ \} 1 , 99 \1 \b \< \w \ [:alpha:] [[. (? (?: (?= (?<n> (?i) \K \p{L} \x é`,
);
property(
  'a regex gives a result or its own error',
  [fc.constantFrom('-G', '-E', '-P'), fc.constantFrom('-o', '-ic', '-w'), soupOf(REGEX, 12)],
  (dialect, flag, pattern) => expectNoBug(['grep', dialect, flag, '-e', pattern, 'f']),
  1000,
);

const SED = split(
  String.raw`_ ; ¶ { } ! , ~ + 0 1 $ /a/ // s/ y/ / a b & \1 \U \n \( \) [ ] * \ g p I M 2 a\ i\ c\ d D n N P h H G x l q Q z = F :a ba ta T r_f R_f w_o #`,
);
property(
  'sed gives a result or its own error',
  [soupOf(SED, 12)],
  (script) => expectNoBug(['sed', '-e', script, 'f']),
  1000,
);

const PATCH = split(
  String.raw`---_f¶ +++_f¶ ---_/dev/null¶ +++_/dev/null¶ ***_f¶ diff_--git_a/f_b/g¶ rename_from_f¶ rename_to_g¶ new_mode_100755¶ @@_-1_+1_@@¶ @@_-1,2_+1,2_@@¶ @@_-0,0_+1_@@¶ @@_-999999999,0_+1,0_@@¶ ***************¶ ***_1,2_****¶ ---_1_----¶ 1c1¶ 2a3¶ 1d0¶ ---¶ -a_b¶ +c¶ _ab_12¶ !_a_b¶ <_a_b¶ >_c¶ \_No_newline¶ ¶`,
);
property(
  'patch gives a result or its own error',
  [soupOf(PATCH, 12)],
  (p) => expectNoBug(['patch', '-f', '-i', 'p'], { p }),
  500,
);

const ARCHIVE = execFileSync('tar', ['-c', '--format=pax', '-b1', 'LICENSE', '.ci']);
/** Most damage would end at a header's checksum, so half of the runs mend those. */
function withRightChecksums(bytes) {
  const archive = Buffer.from(bytes);
  for (let at = 0; at + 512 <= archive.length; at += 512) {
    if (archive.toString('latin1', at + 257, at + 262) !== 'ustar') continue;
    const sum = archive
      .fill(' ', at + 148, at + 156)
      .subarray(at, at + 512)
      .reduce((total, byte) => total + byte, 0);
    archive.write(`${sum.toString(8).padStart(6, '0')}\0`, at + 148);
  }
  return archive;
}
property(
  'tar gives a result or its own error',
  [damageTo(ARCHIVE), fc.boolean()],
  (bytes, mends) => expectNoBug(['tar', '-xvvf', 't'], { t: mends ? withRightChecksums(bytes) : bytes }),
  500,
);
