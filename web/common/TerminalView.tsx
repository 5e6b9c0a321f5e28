import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { type ITheme, Terminal } from '@xterm/xterm';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { attachTerminal } from 'tabshell/terminal';
import { EXTRA_KEYS, scrollByTouch } from './touch.ts';
import type { Workspace } from './workspace.ts';

const HISTORY_KEY = 'history';
const COLOURS = ['red', 'green', 'yellow', 'blue', 'magenta', 'cyan'];

/** The page's colours, from its style sheet. */
function currentTheme(): ITheme {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const palette = COLOURS.flatMap((name) =>
    [name, `bright${name[0].toUpperCase()}${name.slice(1)}`].map((key) => [key, colour(name)]),
  );
  return {
    ...Object.fromEntries(palette),
    background: colour('surface'),
    foreground: colour('text'),
    cursor: colour('accent'),
    cursorAccent: colour('surface'),
    selectionBackground: colour('selection'),
    brightBlack: colour('muted'),
  };
}

/** Tab completes, so Shift-Tab, or Escape and then Tab, moves the focus on. Copy and paste stay the browser's. */
function createKeyFilter(xterm: Terminal): (event: KeyboardEvent) => boolean {
  let escaped = false;
  return ({ key, type, shiftKey, ctrlKey }) => {
    const leaves = key === 'Tab' && (shiftKey || escaped);
    if (type === 'keydown') escaped = key === 'Escape';
    return !leaves && !(ctrlKey && (key === 'v' || (key === 'c' && xterm.hasSelection())));
  };
}

export function TerminalView({ workspace, greeting }: { workspace: Workspace; greeting?: string }): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const screen = useRef<Terminal | undefined>(undefined);
  useLayoutEffect(() => {
    const element = container.current as HTMLDivElement;
    const { sandbox } = workspace;
    const fontFamily = getComputedStyle(element).getPropertyValue('--mono');
    const xterm = new Terminal({
      allowProposedApi: true,
      fontFamily,
      fontSize: 13,
      lineHeight: 1.25,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
    });
    const fit = new FitAddon();
    xterm.loadAddon(fit);
    xterm.loadAddon(new Unicode11Addon());
    xterm.unicode.activeVersion = '11';
    xterm.attachCustomKeyEventHandler(createKeyFilter(xterm));
    const stopTheme = workspace.dark.watch(() => {
      xterm.options.theme = currentTheme();
    });
    xterm.open(element);
    screen.current = xterm;
    const stopTouch = scrollByTouch(element, xterm);
    const resize = (): void => {
      if (element.clientWidth > 0) fit.fit();
    };
    const observer = new ResizeObserver(resize);
    observer.observe(element);
    resize();

    const terminal = attachTerminal(xterm, sandbox, {
      history: sandbox.storage.get(HISTORY_KEY) as string[] | undefined,
      onHistory: (lines) => void sandbox.storage.set(HISTORY_KEY, lines),
    });
    if (greeting) void terminal.echo(`${greeting}\n`, '90');
    workspace.terminal = terminal;
    window.tabshell.xterm = xterm;
    return () => {
      observer.disconnect();
      stopTheme();
      stopTouch();
      terminal.dispose();
      xterm.dispose();
    };
  }, [workspace, greeting]);
  return (
    <>
      <div class="terminal-view" ref={container} />
      <div class="extra-keys">
        {EXTRA_KEYS.map(([label, name, data]) => (
          // A button that took the focus would close the phone's keyboard.
          <button
            key={name}
            type="button"
            aria-label={name === label ? name : `${name} (${label})`}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => screen.current?.input(data)}
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
}
