// The entry point of inside/ on a browser's own JavaScript engine.
import { installInspectors, showHeaders } from '../builtins/inspectors.ts';
import { createHooks } from '../main.ts';
import { hideBrowser } from './globals.ts';
import { keepAliveForEngine } from './jobs.ts';
import { followSandboxLocale } from './locale.ts';

const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();

installInspectors(() => ['unknown', undefined]);
showHeaders(Headers.prototype);
keepAliveForEngine();
hideBrowser();

export const hooks = createHooks({ timeZone, onTimeZone: followSandboxLocale(locale, timeZone) });
