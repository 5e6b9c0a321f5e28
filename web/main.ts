// This script starts the playground, the widget or the offline file. The build says which in `data-face`.
import './styles/base.css';
import './styles/layout.css';
import './styles/chat.css';
import './styles/files.css';
import { startPlayground } from './playground/start.tsx';
import { startWidget } from './widget/start.tsx';

const root = document.getElementById('app') as HTMLElement;
const { face } = document.documentElement.dataset;

(face === 'widget' ? startWidget(root) : startPlayground(root, face === 'offline')).catch((error: Error) => {
  root.replaceChildren(
    Object.assign(document.createElement('p'), {
      className: 'fatal',
      role: 'alert',
      textContent: `tabshell could not start. ${error.message}`,
    }),
  );
});
