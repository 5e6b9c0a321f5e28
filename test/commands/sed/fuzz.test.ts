import { expectNoBug, piecesOf } from '../../support/fuzz.ts';
import { property, soupOf } from '../../support/property.ts';

const SED = piecesOf(
  String.raw`_ ; ¶ { } ! , ~ + 0 1 $ /a/ // s/ y/ / a b & \1 \U \n \( \) [ ] * \ g p I M 2 a\ i\ c\ d D n N P h H G x l q Q z = F :a ba ta T r_f R_f w_o #`,
);
property(
  'sed gives a result or its own error',
  [soupOf(SED, 12)],
  (script) => expectNoBug(['sed', '-e', script, 'f']),
  1000,
);
