// Myers's search for a shortest edit script, from both ends at once so that it needs only linear space.

/** How many steps go by between pauses. */
const STRIDE = 20_000;
const UNREACHED = 0x7fffffff;

/** The part of both sequences that is left to compare. */
interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
  /** Search on however long it takes. */
  exact: boolean;
}

/** Marks, for each of the two sequences, the items that a longest common subsequence leaves out. */
export function* findEdits(
  a: Int32Array,
  b: Int32Array,
  exact: boolean,
): Generator<undefined, [Uint8Array, Uint8Array]> {
  const deleted = new Uint8Array(a.length);
  const inserted = new Uint8Array(b.length);
  const search = new Search(a, b);
  const boxes: Box[] = [{ left: 0, right: a.length, top: 0, bottom: b.length, exact }];
  for (let box = boxes.pop(); box; box = boxes.pop()) {
    for (; box.left < box.right && box.top < box.bottom && a[box.left] === b[box.top]; box.top++) box.left++;
    for (; box.left < box.right && box.top < box.bottom && a[box.right - 1] === b[box.bottom - 1]; box.bottom--)
      box.right--;
    if (box.left === box.right) inserted.fill(1, box.top, box.bottom);
    else if (box.top === box.bottom) deleted.fill(1, box.left, box.right);
    else boxes.push(...(yield* search.split(box)));
  }
  return [deleted, inserted];
}

/** The furthest x reached on each diagonal `x - y` from `low` to `high`, by the paths from one corner. */
interface Front {
  readonly reach: Int32Array;
  low: number;
  high: number;
}

const divide = (box: Box, x: number, y: number, firstExact = true, secondExact = true): Box[] => [
  { ...box, right: x, bottom: y, exact: firstExact },
  { ...box, left: x, top: y, exact: secondExact },
];

class Search {
  readonly #a: Int32Array;
  readonly #b: Int32Array;
  /** The index of diagonal 0. */
  readonly #zero: number;
  readonly #forward: Front;
  readonly #backward: Front;
  /** The number of edits after which a good split will do. */
  readonly #patience: number;
  #steps = 0;

  constructor(a: Int32Array, b: Int32Array) {
    const diagonals = a.length + b.length + 3;
    this.#a = a;
    this.#b = b;
    this.#zero = b.length + 1;
    this.#forward = { reach: new Int32Array(diagonals), low: 0, high: 0 };
    this.#backward = { reach: new Int32Array(diagonals), low: 0, high: 0 };
    this.#patience = Math.max(4096, 2 ** Math.ceil((32 - Math.clz32(diagonals)) / 2));
  }

  /** Divides a box at a point that a shortest path goes through. */
  *split(box: Box): Generator<undefined, Box[]> {
    this.#begin(this.#forward, box.left, box.top);
    this.#begin(this.#backward, box.right, box.bottom);
    const meetsGoingForward = ((this.#forward.low - this.#backward.low) & 1) === 1;
    for (let edits = 1; ; edits++) {
      const halves = this.#advance(box, meetsGoingForward) ?? this.#retreat(box, !meetsGoingForward);
      if (halves) return halves;
      if (!box.exact && edits >= this.#patience) return this.#settle(box);
      this.#steps += edits;
      if (this.#steps < STRIDE) continue;
      this.#steps = 0;
      yield;
    }
  }

  #begin(front: Front, x: number, y: number): void {
    front.low = x - y;
    front.high = x - y;
    front.reach[this.#zero + x - y] = x;
  }

  #widen(front: Front, box: Box, fence: number): void {
    if (front.low > box.left - box.bottom) front.reach[this.#zero + --front.low - 1] = fence;
    else front.low++;
    if (front.high < box.right - box.top) front.reach[this.#zero + ++front.high + 1] = fence;
    else front.high--;
  }

  #advance(box: Box, mayMeet: boolean): Box[] | undefined {
    this.#widen(this.#forward, box, -1);
    const [a, b, zero, other] = [this.#a, this.#b, this.#zero, this.#backward];
    const { reach, low, high } = this.#forward;
    for (let diagonal = high; diagonal >= low; diagonal -= 2) {
      const at = zero + diagonal;
      let x = Math.max(reach[at - 1] + 1, reach[at + 1]);
      while (x < box.right && x - diagonal < box.bottom && a[x] === b[x - diagonal]) x++;
      reach[at] = x;
      if (mayMeet && diagonal >= other.low && diagonal <= other.high && other.reach[at] <= x)
        return divide(box, x, x - diagonal);
    }
    return undefined;
  }

  #retreat(box: Box, mayMeet: boolean): Box[] | undefined {
    this.#widen(this.#backward, box, UNREACHED);
    const [a, b, zero, other] = [this.#a, this.#b, this.#zero, this.#forward];
    const { reach, low, high } = this.#backward;
    for (let diagonal = high; diagonal >= low; diagonal -= 2) {
      const at = zero + diagonal;
      let x = Math.min(reach[at - 1], reach[at + 1] - 1);
      while (x > box.left && x - diagonal > box.top && a[x - 1] === b[x - diagonal - 1]) x--;
      reach[at] = x;
      if (mayMeet && diagonal >= other.low && diagonal <= other.high && other.reach[at] >= x)
        return divide(box, x, x - diagonal);
    }
    return undefined;
  }

  /** Gives up on the best split, and takes the point that is furthest from its corner. */
  #settle(box: Box): Box[] {
    const furthest = ({ reach, low, high }: Front, corner: number) => {
      let best = { x: 0, y: 0, distance: -1 };
      for (let diagonal = high; diagonal >= low; diagonal -= 2) {
        const x = Math.max(
          box.left,
          box.top + diagonal,
          Math.min(reach[this.#zero + diagonal], box.right, box.bottom + diagonal),
        );
        const distance = Math.abs(2 * x - diagonal - corner);
        if (distance > best.distance) best = { x, y: x - diagonal, distance };
      }
      return best;
    };
    const ahead = furthest(this.#forward, box.left + box.top);
    const behind = furthest(this.#backward, box.right + box.bottom);
    return ahead.distance > behind.distance
      ? divide(box, ahead.x, ahead.y, true, false)
      : divide(box, behind.x, behind.y, false, true);
  }
}
