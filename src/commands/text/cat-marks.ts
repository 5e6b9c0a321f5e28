// What cat's options add to a text: line numbers, and marks for line ends and control characters.
import { decodeLatin1, encodeLatin1 } from '../../text/byte-strings.ts';
import { showByte } from '../../text/quote.ts';
import type { CatFlags } from './cat.ts';

/** Gives a function for one block after another: a line may span blocks, and files too. */
export function createDecorator(flags: CatFlags): (block: Uint8Array) => Uint8Array {
  const ends = flags.showAll || flags.showEnds || flags.endsAndNonprinting;
  const tabs = flags.showAll || flags.showTabs || flags.tabsAndNonprinting;
  const nonprinting = flags.showAll || flags.showNonprinting || flags.endsAndNonprinting || flags.tabsAndNonprinting;
  const lineEnd = ends ? '$\n' : '\n';
  let lineNumber = 0;
  let atLineStart = true;
  let afterBlank = false;

  return (block) => {
    let text = decodeLatin1(block);
    if (tabs) text = text.replaceAll('\t', '^I');
    if (nonprinting) text = text.replace(/[^\t\n -~]/g, (byte) => showByte(byte.charCodeAt(0)));
    if (ends) text = text.replaceAll('\r\n', '^M\n');
    let shown = '';
    for (let start = 0, end = 0; start < text.length; start = end + 1) {
      end = text.indexOf('\n', start);
      const isComplete = end >= 0;
      if (!isComplete) end = text.length;
      const isBlank = atLineStart && end === start;
      if (isBlank && afterBlank && flags.squeezeBlank) continue;
      if (atLineStart && (flags.numberNonblank ? !isBlank : flags.number))
        shown += `${String(++lineNumber).padStart(6)}\t`;
      shown += text.slice(start, end) + (isComplete ? lineEnd : '');
      afterBlank = isBlank;
      atLineStart = isComplete;
    }
    return encodeLatin1(shown);
  };
}
