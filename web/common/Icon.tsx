import type { JSX } from 'preact';

const PATHS = {
  chevron: 'm6 4 4 4-4 4',
  close: 'm4 4 8 8m0-8-8 8',
  check: 'm3.5 8.5 3 3 6-7',
  download: 'M8 2.5v8m-3-3 3 3 3-3M3 13.5h10',
  upload: 'M8 10.5v-8m-3 3 3-3 3 3M3 13.5h10',
  folder: 'M2 4.5a1 1 0 0 1 1-1h3l1.5 1.5H13a1 1 0 0 1 1 1v5.5a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1z',
  file: 'M4 2h5l3 3v9H4zm5 0v3h3',
  plus: 'M8 3v10M3 8h10',
  settings: 'M2 4.5h7m3 0h2m-12 7h2m3 0h7M10.5 3a1.5 1.5 0 1 0 .01 0M5.5 10a1.5 1.5 0 1 0 .01 0',
  sun: 'M8 5.5a2.5 2.5 0 1 0 .01 0M8 1.5V3m0 10v1.5M1.5 8H3m10 0h1.5M3.4 3.4l1 1m7.2 7.2 1 1m0-9.2-1 1m-7.2 7.2-1 1',
  moon: 'M13.5 9.5a5.8 5.8 0 0 1-7-7 5.8 5.8 0 1 0 7 7z',
  send: 'M8 13V3M4 7l4-4 4 4',
  stop: 'M4.5 4.5h7v7h-7z',
  rewind: 'M3 6.5h6.5a3.2 3.2 0 0 1 0 6.5H6M6 3.5l-3 3 3 3',
  terminal: 'm3 4.5 3.5 3.5L3 11.5m5.5.5H13',
  eye: 'M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.2a1.8 1.8 0 1 0 .01 0',
  reload: 'M13 8a5 5 0 1 1-1.6-3.7M12 1.8v3H9',
  back: 'm10 4-4 4 4 4',
  chat: 'M2.5 3h11v8H7l-3 2.5V11H2.5z',
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }): JSX.Element => (
  <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

export const IconButton = ({
  icon,
  label,
  onClick,
}: {
  icon: IconName;
  label: string;
  onClick(): void;
}): JSX.Element => (
  <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
    <Icon name={icon} />
  </button>
);
