import type { Terminal } from '@xterm/xterm';

/** Lets a finger scroll the terminal, which xterm does not. Gives the function that stops it. */
export function scrollByTouch(element: HTMLElement, xterm: Terminal): () => void {
  const controller = new AbortController();
  const options = { signal: controller.signal, capture: true };
  let lastY = 0;
  element.addEventListener(
    'pointerdown',
    ({ clientY }) => {
      lastY = clientY;
    },
    options,
  );
  element.addEventListener(
    'pointermove',
    ({ pointerType, isPrimary, clientY, pointerId }) => {
      const rowHeight = element.clientHeight / xterm.rows;
      const rows = Math.trunc((lastY - clientY) / rowHeight);
      if (pointerType !== 'touch' || !isPrimary || rows === 0) return;
      // Scrolling replaces the row that the finger came down on.
      element.setPointerCapture(pointerId);
      lastY -= rows * rowHeight;
      xterm.scrollLines(rows);
    },
    options,
  );
  return () => controller.abort();
}

/** The keys that a phone's keyboard lacks: label, name, and what a terminal sends. */
export const EXTRA_KEYS = [
  ['Esc', 'Esc', '\x1b'],
  ['Tab', 'Tab', '\t'],
  ['^C', 'Ctrl-C', '\x03'],
  ['^D', 'Ctrl-D', '\x04'],
  ['←', 'Left', '\x1b[D'],
  ['↓', 'Down', '\x1b[B'],
  ['↑', 'Up', '\x1b[A'],
  ['→', 'Right', '\x1b[C'],
] as const;
