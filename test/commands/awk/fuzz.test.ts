import { expectNoBug, piecesOf } from '../../support/fuzz.ts';
import { property, soupOf } from '../../support/property.ts';

const AWK = piecesOf(
  `_ { } ( ) [ ] ; ¶ , BEGIN END print_ printf_ getline_ if else_ while for _in_ do_ delete_ function_f return_ next exit_ f( x a $ $0 NF NR FS RS 0 1 -1 1e9 "s" "%*d" "%c" " / /a/ = += ++ - * ^ % < > | ~ ! ? : && substr( split( gsub( match( length sprintf( gensub( asort( index( strftime( close(`,
);
property(
  'awk gives a result or its own error',
  [soupOf(AWK)],
  (program) => expectNoBug(['awk', '--', program.length % 2 ? `{${program}}` : program, 'f']),
  1000,
);
