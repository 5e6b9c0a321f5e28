interface Window {
  /** For the browser's console. */
  tabshell: {
    sandbox: import('tabshell').Sandbox;
    xterm?: import('@xterm/xterm').Terminal;
    webcontainer?: import('tabshell/webcontainer').WebContainerRuntime;
  };
}
