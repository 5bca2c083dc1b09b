// The probe: the part of Troupe that must share the page's world, to see its timers, requests and listeners.

import { emit, on } from '../channel.js';
import { defineProperty } from './builtins.js';
import { beginAction, currentCause, endAction, isCaused, reportWork } from './causes.js';
import { followControls, reportControls } from './controls.js';
import { followRequests } from './requests.js';
import { followTimers } from './timers.js';
import { runScript } from './values.js';

/** @type {Node | undefined} */
let argument;

if (!('troupeRun' in performance)) {
  followTimers();
  followRequests();
  followControls();
  on('begin', beginAction);
  on('end', endAction);
  on('work?', reportWork);
  on('controls?', reportControls);
  on('caused?', () => isCaused(currentCause()) && emit('caused'));
  on('argument', (_, nodes) => (argument = nodes[0]));
  // Firefox gives a popup's first page the blank one's window, with another `performance`.
  defineProperty(Performance.prototype, 'troupeRun', {
    value: (/** @type {() => unknown} */ script, /** @type {boolean} */ calls) => runScript(script, calls, argument),
  });
}
