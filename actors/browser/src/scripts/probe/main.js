// The probe: the part of Troupe that must share the page's world, to see its timers, requests and listeners.
//
// It wraps the built-ins that start work, and keeps a list of the unfinished work that the current action caused.
// The agent asks for that list through channel.js, and waits until it is empty. causes.js explains how work is
// attributed to an action.
//
// The page may replace any built-in after the probe is installed. Code that runs later than that therefore calls only
// the copies that it took at the start, and avoids `for...of` and array destructuring, which use the page's iterators.

import { emit, on } from '../channel.js';
import { defineProperty, getPrototypeOf, keepNativeSources } from './builtins.js';
import { beginAction, currentCause, endAction, isFromAction, reportWork } from './causes.js';
import { trackClipboard } from './clipboard.js';
import { reportControls, trackControls } from './controls.js';
import { trackFiles } from './files.js';
import { trackMessages } from './messages.js';
import { trackPasskeys } from './passkeys.js';
import { trackRequests } from './requests.js';
import { trackTimers } from './timers.js';
import { runScript } from './values.js';

/**
 * The elements to pass to the client's next script.
 * @type {Node[]}
 */
let scriptArguments = [];

function installProbe() {
  keepNativeSources();
  trackTimers();
  trackRequests();
  trackMessages();
  trackControls();
  trackClipboard();
  trackFiles();
  trackPasskeys();

  on('begin', beginAction);
  on('end', endAction);
  on('work?', reportWork);
  on('controls?', reportControls);
  on('caused?', () => {
    if (isFromAction(currentCause())) emit('caused');
  });
  on('argument', (_, nodes) => {
    scriptArguments = nodes;
  });

  // `location` is a global that neither a script nor markup can replace.
  defineProperty(getPrototypeOf(location) ?? {}, 'troupeRun', {
    value: (/** @type {() => unknown} */ script, /** @type {boolean} */ callsResult) =>
      runScript(script, callsResult, scriptArguments),
  });
}

if (!('troupeRun' in location)) installProbe();
