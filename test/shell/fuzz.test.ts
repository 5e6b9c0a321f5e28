import { expectNoBug, piecesOf } from '../support/fuzz.ts';
import { property, soupOf } from '../support/property.ts';

const BASH = piecesOf(
  String.raw`_ _ _ ; ¶ & && || | ( ) {_ _} (( )) [[_ _]] [_ _] if_ ;then_ ;else_ ;fi for_x_in_ while_ ;do_ ;done case_ _in_ ;; esac f() f ! < > >& 2>&1 <<E¶ ¶E¶ <<< <( $( $(( $[ ' " \ $' $x $@ $# $? x a = += x= a=( [ ] [@] [0] [-1] 0 1 -1 .. , * ? ~ # % / : :- := ^ @Q @A @K @P == =~ -v_ -eq_ ++ ** echo_ printf_ %d %*s %(%F)T declare_ local_ -A_ -a_ -n_ -i_ -p_ unset_ read_ eval_ set_ shift trap_ EXIT return break exec_ wait getopts_ mapfile_ let_ alias_ type_ cd_ pushd_ compgen_ -W_`,
).concat('`', '${', '${#', '${!', '${x', '${a[', '}');

property(
  'bash gives a result or its own error',
  [soupOf(BASH)],
  (script) => expectNoBug(['bash', '-c', '--', `x=1; a=(1 2); ${script}`]),
  3000,
);
