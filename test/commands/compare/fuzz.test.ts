import { expectNoBug, piecesOf } from '../../support/fuzz.ts';
import { property, soupOf } from '../../support/property.ts';

const PATCH = piecesOf(
  String.raw`---_f¶ +++_f¶ ---_/dev/null¶ +++_/dev/null¶ ***_f¶ diff_--git_a/f_b/g¶ rename_from_f¶ rename_to_g¶ new_mode_100755¶ @@_-1_+1_@@¶ @@_-1,2_+1,2_@@¶ @@_-0,0_+1_@@¶ @@_-999999999,0_+1,0_@@¶ ***************¶ ***_1,2_****¶ ---_1_----¶ 1c1¶ 2a3¶ 1d0¶ ---¶ -a_b¶ +c¶ _ab_12¶ !_a_b¶ <_a_b¶ >_c¶ \_No_newline¶ ¶`,
);
property(
  'patch gives a result or its own error',
  [soupOf(PATCH, 12)],
  (p) => expectNoBug(['patch', '-f', '-i', 'p'], { p }),
  500,
);
