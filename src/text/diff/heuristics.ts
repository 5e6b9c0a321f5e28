// Among the many shortest edit scripts, these two steps pick the one that GNU diff prints.

const KEEP = 0;
const UNMATCHED = 1;
/** A line such as `}` that matches too many others to say anything. */
const COMMON = 2;

/** About the square root of `count`, as a power of two. */
const roughRoot = (count: number): number => 1 << (Math.max(0, 31 - Math.clz32(count)) >> 1);

/** Marks lines that count as changed without a search: those with no match, and common ones deep among those. */
export function setAside(lines: Int32Array, others: Int32Array, kinds: number): Uint8Array {
  const matches = new Int32Array(kinds);
  for (let i = 0; i < others.length; i++) matches[others[i]]++;
  const many = 5 * roughRoot(lines.length >> 6);
  const marks = new Uint8Array(lines.length);
  for (let i = 0; i < lines.length; i++) {
    if (matches[lines[i]] === 0) marks[i] = UNMATCHED;
    else if (matches[lines[i]] > many) marks[i] = COMMON;
  }
  for (let start = 0; start < marks.length; start++) {
    if (marks[start] !== UNMATCHED) marks[start] = KEEP;
    else {
      let last = start;
      for (let at = start; at < marks.length && marks[at] !== KEEP; at++) if (marks[at] === UNMATCHED) last = at;
      if (last > start) keepSomeCommon(marks.subarray(start, last + 1));
      start = last;
    }
  }
  return marks;
}

/** In a run that starts and ends with unmatched lines, keeps the common ones that are many or near an end. */
function keepSomeCommon(run: Uint8Array): void {
  const commonCount = run.reduce((count, mark) => (mark === COMMON ? count + 1 : count), 0);
  const longestDropped = commonCount * 4 > run.length ? 0 : roughRoot(run.length >> 2);
  for (let start = run.indexOf(COMMON); start >= 0; ) {
    const end = run.indexOf(UNMATCHED, start);
    if (end - start > longestDropped) run.fill(KEEP, start, end);
    start = run.indexOf(COMMON, end);
  }
  for (const fromEnd of [false, true]) {
    for (let step = 0, streak = 0; step < run.length && streak < 3; step++) {
      const at = fromEnd ? run.length - 1 - step : step;
      if (run[at] !== UNMATCHED) run[at] = KEEP;
      else if (step >= 8) break;
      streak = run[at] === UNMATCHED ? streak + 1 : 0;
    }
  }
}

/**
 * Slides each run of changed lines over equal lines: to join its neighbours where it can, then to face a change in
 * the other file, or else as far down as it goes.
 */
export function slideChanges(lines: Int32Array, changed: Uint8Array, otherChanged: Uint8Array): void {
  let start = 0;
  let end = 0;
  /** The other file's line that pairs with the unchanged line at `end`. */
  let partner = 0;
  const skipOtherChanges = (): void => {
    while (otherChanged[partner]) partner++;
  };
  const slideUp = (): void => {
    changed[--start] = 1;
    changed[--end] = 0;
    do partner--;
    while (otherChanged[partner]);
  };
  for (;;) {
    for (skipOtherChanges(); end < lines.length && !changed[end]; skipOtherChanges()) {
      end++;
      partner++;
    }
    if (end === lines.length) return;
    start = end;
    while (changed[end]) end++;
    let facingEnd: number | undefined;
    for (let length = 0; length !== end - start; ) {
      length = end - start;
      while (start > 0 && lines[start - 1] === lines[end - 1]) {
        slideUp();
        while (changed[start - 1]) start--;
      }
      facingEnd = otherChanged[partner - 1] ? end : undefined;
      while (end < lines.length && lines[start] === lines[end]) {
        changed[start++] = 0;
        changed[end] = 1;
        while (changed[end]) end++;
        if (otherChanged[++partner]) facingEnd = end;
        skipOtherChanges();
      }
    }
    while (facingEnd !== undefined && end > facingEnd) slideUp();
  }
}
