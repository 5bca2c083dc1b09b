// Supports the inspection of an element: its box, what its CSS properties stand for, and who listens around it.

import { hasListener, lineage } from './dom.js';
import { attached } from './refs.js';
import { tagged } from './tagged.js';
import { clip } from './text.js';
import { doc, dom } from './unshadowed.js';

const MOST_LISTENING_ANCESTORS = 4;
/** No interface tells which properties are inherited. */
const INHERITED_PROPERTY =
  /^(--|font|list-style|stroke|fill|text-(align|indent|shadow|transform|wrap|rendering|emphasis|underline)|white-space|word-|(color|color-scheme|accent-color|caret-color|cursor|direction|visibility|pointer-events|line-height|letter-spacing|overflow-wrap|hyphens|quotes|tab-size|writing-mode|border-collapse|border-spacing|caption-side|empty-cells)$)/;

/** @param {{ target: number }} request */
export function layoutOf({ target }) {
  const element = attached(target);
  const style = getComputedStyle(element);
  const edges = [];
  for (const [name, value] of Object.entries({
    margin: style.margin,
    border: style.borderWidth,
    padding: style.padding,
  })) {
    if (value && value !== '0px') edges.push(`${name} ${value}`);
  }
  const { x, y, width, height } = dom(element).getBoundingClientRect();
  const isRendered = dom(element).getClientRects().length > 0;
  return { subject: tagged(element), area: isRendered ? { x, y, width, height } : undefined, edges };
}

/**
 * Turns a logical property such as `margin-inline-start` into the physical one that it competes with.
 * @param {string} name
 * @param {CSSStyleDeclaration} style
 */
function physicalName(name, style) {
  const isVertical = !style.writingMode.startsWith('horizontal');
  const inline = isVertical ? ['top', 'bottom'] : ['left', 'right'];
  if (style.direction === 'rtl') inline.reverse();
  const block = isVertical ? ['left', 'right'] : ['top', 'bottom'];
  if (style.writingMode.endsWith('-rl')) block.reverse();
  return name
    .replace('inline-start', inline[0])
    .replace('inline-end', inline[1])
    .replace('block-start', block[0])
    .replace('block-end', block[1])
    .replace('inline-size', isVertical ? 'height' : 'width')
    .replace('block-size', isVertical ? 'width' : 'height')
    .replace(/^inset-/, '');
}

/**
 * The browser expands a shorthand when it is set, here on an element that is in no document.
 * @param {string} name
 * @param {CSSStyleDeclaration} style
 */
function longhandsOf(name, style) {
  if (name.startsWith('--')) return [name];
  const scratch = dom(/** @type {HTMLElement} */ (doc.createElementNS('http://www.w3.org/1999/xhtml', 'div'))).style;
  scratch.setProperty(name, 'inherit');
  return [...scratch].map((longhand) => physicalName(longhand, style));
}

/** @param {Element} element */
function animatedProperties(element) {
  const effects = doc.getAnimations().map((animation) => /** @type {KeyframeEffect} */ (animation.effect));
  const own = effects.filter((effect) => effect?.target === element && !effect.pseudoElement);
  const names = own.flatMap((effect) => effect.getKeyframes().flatMap((keyframe) => Object.keys(keyframe)));
  return new Set(names.map((name) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)));
}

/** @param {{ target: number, names: string[] }} request */
export function propertyFacts({ target, names }) {
  const element = attached(target);
  const style = getComputedStyle(element);
  const animated = animatedProperties(element);
  return names.map((name) => {
    const longhands = longhandsOf(name, style);
    return {
      value: clip(style.getPropertyValue(name), 300),
      longhands,
      isInherited: INHERITED_PROPERTY.test(name),
      isAnimated: longhands.some((longhand) => animated.has(longhand)),
    };
  });
}

/** @param {{ target: number }} request */
export function listeningAncestors({ target }) {
  const ancestors = [...lineage(attached(target))].slice(1);
  const listening = ancestors.filter((ancestor) => hasListener(ancestor) || dom(ancestor).localName === 'form');
  return listening.slice(0, MOST_LISTENING_ANCESTORS).map(tagged);
}
