// The agent: the operations that the server calls in a document, in a world of their own where the engine has one.

import { emit } from '../channel.js';
import { aim, aimThrough, boxOf, landed, metrics, pointAt, wasStoppedAtFrame } from './aim.js';
import { nextChange, watch } from './changes.js';
import { learnControls } from './dom.js';
import { dragByScript, dropOn, giveFiles, isDraggable } from './drag.js';
import { extract } from './extract.js';
import {
  fileInput,
  focusBox,
  focusOn,
  focused,
  inspect,
  prepareField,
  reachField,
  readField,
  valuesOf,
} from './fields.js';
import { hideHighlights, highlight } from './highlight.js';
import { storageItems } from './items.js';
import { locatorOf } from './locators.js';
import { locate, shows, similar, visibleFrames } from './locate.js';
import { findOption, selectNative, selectedLabels, surplusOptions } from './options.js';
import { read } from './read.js';
import { Fault, attached, continueRefs, elementOf, unusedRef } from './refs.js';
import { begin, isCutShort, isUntouched, nextFrame, settle } from './settle.js';
import { continueView, openView, outline } from './views.js';

const { stringify: toJson } = JSON;

/** @type {Record<string, (request: any) => unknown>} */
const OPERATIONS = {
  aim,
  aimThrough,
  begin,
  boxOf,
  continueView,
  dragByScript,
  dropOn,
  isDraggable,
  extract,
  fileInput,
  findOption,
  focusBox,
  focusOn,
  surplusOptions,
  focused,
  giveFiles,
  hideHighlights,
  highlight,
  inspect,
  isCutShort,
  isUntouched,
  landed,
  locate,
  locatorOf,
  metrics,
  pointAt,
  storageItems,
  valuesOf,
  nextFrame,
  openView,
  outline,
  prepareField,
  read,
  readField,
  selectNative,
  selectedLabels,
  settle,
  shows,
  similar,
  visibleFrames,
  wasStoppedAtFrame,
  /** @param {{ target: number }} request */
  reachField: (request) => void reachField(request),
  /** @param {{ ms: number }} request */
  nextChange: async ({ ms }) => {
    watch(document);
    await nextChange(ms);
    await nextFrame();
  },
  /** @param {{ target?: number }} request */
  beginScript: ({ target }) => {
    emit('argument', '', target ? [attached(target)] : []);
    begin({ target });
  },
};

/**
 * @param {string} operation
 * @param {unknown} request
 * @param {number} firstUnusedRef
 */
async function call(operation, request, firstUnusedRef) {
  continueRefs(firstUnusedRef);
  learnControls();
  try {
    const value = (await OPERATIONS[operation](request)) ?? null;
    return toJson({ value, unusedRef: unusedRef() });
  } catch (error) {
    const fault = error instanceof Fault ? error.report : { kind: 'script', message: String(error) };
    return toJson({ fault, unusedRef: unusedRef() });
  }
}

if (!Object.hasOwn(globalThis, 'troupeAgent'))
  Object.defineProperty(globalThis, 'troupeAgent', { value: { call, elementOf } });
