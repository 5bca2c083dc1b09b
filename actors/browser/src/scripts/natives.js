// The browser's own globals, for scripts that arrive in the page's world after the page's have run.
//
// A page may have a global of its own named `Text`, or fake timers. Each global that is no longer the browser's is
// taken from a blank frame, which is in the document only while it is made.

import { NativeObject, implementsInterface, objectToString } from './interfaces.js';

/** Every global that the agent and the probe use. */
const GLOBALS = `
  AbortSignal Array Blob Boolean CSS ClipboardEvent ClipboardItem CustomEvent DOMException DOMMatrix DOMPoint
  DOMRect DataTransfer Date Document DragEvent Element Error Event EventSource EventTarget File FileReader
  FinalizationRegistry FocusEvent Function HTMLAnchorElement HTMLDetailsElement HTMLDivElement HTMLElement
  HTMLFormElement HTMLImageElement HTMLInputElement HTMLLabelElement HTMLOListElement HTMLOptionElement
  HTMLScriptElement HTMLSelectElement HTMLSlotElement HTMLTableCellElement HTMLTableElement HTMLTableRowElement HTMLTextAreaElement
  IDBDatabase IDBFactory IntersectionObserver JSON KeyframeEffect Map Math MessageChannel MessagePort MouseEvent
  MutationObserver Navigator Node NodeFilter NodeList Number Object Promise Proxy Reflect RegExp ResizeObserver
  Response SVGElement SVGGElement SVGGeometryElement SVGUseElement Set ShadowRoot String Symbol SyntaxError Text
  TypeError URL Uint32Array Uint8Array WeakMap WeakRef WeakSet WebSocket WheelEvent Worker XMLHttpRequest
  XPathResult addEventListener atob clearTimeout fetch getComputedStyle getSelection parseFloat parseInt
  queueMicrotask removeEventListener requestAnimationFrame setTimeout`;
/** The globals that are read through a getter. An assignment by the page replaces the getter. */
const GETTERS = 'crypto innerHeight innerWidth localStorage performance scrollX scrollY sessionStorage';

const NODE_CLASS = /^(ShadowRoot|Text|(HTML\w*|SVG\w*)?Element)$/;

const { create, defineProperty, getOwnPropertyDescriptor, getPrototypeOf } = /** @type {ObjectConstructor} */ (
  NativeObject
);
// The page may have replaced `Function`, so this is reached through a literal.
const { toString: functionToString } = () => {};

/** @type {any} */
let blankWindow;

/** @param {string} list */
function namesIn(list) {
  return list.trim().split(/\s+/);
}

/** The globals of a blank frame, with each getter in place of its value. */
function blankGlobals() {
  if (blankWindow) return blankWindow;
  const { createElementNS } = getPrototypeOf(document);
  const frame = createElementNS.call(document, 'http://www.w3.org/1999/xhtml', 'iframe');
  document.documentElement.append(frame);
  // A window makes its globals on first use, and stops once its frame has left the document. So all are copied now.
  blankWindow = create(null);
  for (const name of namesIn(`${GLOBALS} ${GETTERS}`)) {
    blankWindow[name] = getOwnPropertyDescriptor(frame.contentWindow, name)?.get ?? frame.contentWindow[name];
  }
  frame.remove();
  return blankWindow;
}

/**
 * @param {unknown} value
 * @param {string} name
 */
function isNative(value, name) {
  if (typeof value !== 'function')
    return typeof value === 'object' && objectToString.call(value) === `[object ${name}]`;
  return functionToString.call(value).replace(/\s+/g, ' ') === `function ${name}() { [native code] }`;
}

/**
 * A stand-in for a class of nodes, whose `instanceof` also accepts those that another window has made. A page that
 * fills a frame from outside, as many editors do, puts such nodes in the frame's document.
 * @param {Function} own
 * @param {string} name
 */
function ofAnyWindow(own, name) {
  const hasInstance = (/** @type {unknown} */ value) =>
    value instanceof NativeObject ? value instanceof own : implementsInterface(value, name);
  return { prototype: own.prototype, [nativeValue('Symbol').hasInstance]: hasInstance };
}

/**
 * A removed frame's channels deliver no messages. The agent uses a channel only to wait for the next task, so this
 * stand-in does that much with a timer.
 * @returns {unknown}
 */
function channelOnTimers() {
  const startTimer = nativeValue('setTimeout');
  return class {
    port1 = { onmessage() {}, close() {} };
    port2 = { postMessage: () => startTimer(() => this.port1.onmessage()) };
  };
}

/**
 * The window's own global if the page has left it alone, and otherwise the blank frame's.
 * @param {string} name
 * @returns {any}
 */
function nativeValue(name) {
  const own = /** @type {any} */ (window)[name];
  const isMethod = /^[a-z]/.test(name);
  // Inside `with`, a function is called on this script's object, and not on the window.
  if (isNative(own, name) && NODE_CLASS.test(name)) return ofAnyWindow(own, name);
  if (isNative(own, name)) return isMethod ? own.bind(window) : own;
  // A removed frame never settles its promises. An async function still makes this window's kind.
  if (name === 'Promise') return (async () => {})().constructor;
  if (name === 'MessageChannel') return channelOnTimers();
  const blank = blankGlobals()[name];
  if (typeof blank !== 'function') return blank;
  if (isMethod) return blank.bind(window);
  // The page's objects do not inherit from the blank frame's classes, so `instanceof` has to go by name.
  const hasInstance = (/** @type {unknown} */ value) => implementsInterface(value, name);
  return defineProperty(blank, blankGlobals().Symbol.hasInstance, { value: hasInstance });
}

/** Makes an object to put in a `with` statement around a script. */
export function nativeGlobals() {
  const natives = create(null);
  for (const name of namesIn(GLOBALS)) natives[name] = nativeValue(name);
  for (const name of namesIn(GETTERS)) {
    const own = getOwnPropertyDescriptor(window, name)?.get;
    const getter = own && functionToString.call(own).includes('[native code]') ? own : blankGlobals()[name];
    defineProperty(natives, name, { get: () => getter.call(window) });
  }
  natives.globalThis = window;
  return natives;
}
