// Playwright's ways to match an address or a text.

import { Address } from './address.js';

/** @typedef {string | RegExp | ((url: Address) => boolean)} UrlPattern */

/** @type {Record<string, string>} */
const GLOB_PARTS = { '/**/': '/(?:.*/)?', '**': '.*', '*': '[^/]*' };

/** @param {string} glob */
function globToRegExp(glob) {
  const translate = (/** @type {string} */ part) => {
    if (part.startsWith('{')) return `(?:${part.slice(1, -1).split(',').map(escapeRegExp).join('|')})`;
    return GLOB_PARTS[part] ?? escapeRegExp(part);
  };
  const site = glob.startsWith('/') ? '[^/]+//[^/]+' : '';
  return new RegExp(`^${site}${glob.replace(/\/\*\*\/|\*\*?|\{[^}]*\}|\W/g, translate)}/?$`);
}

/** @param {string} text */
function escapeRegExp(text) {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/**
 * @param {UrlPattern} pattern
 * @param {string} url
 */
export function matchesUrl(pattern, url) {
  if (typeof pattern === 'function') return pattern(new Address(url));
  return url.search(typeof pattern === 'string' ? globToRegExp(pattern) : pattern) >= 0;
}

/**
 * Compares with runs of white space as one space, as Playwright does for a string.
 * @param {string | null} text
 * @param {string | RegExp} expected
 * @param {{ isPart?: boolean, ignoreCase?: boolean }} options
 */
export function matchesText(text, expected, { isPart, ignoreCase }) {
  if (text === null) return false;
  if (expected instanceof RegExp) return text.search(ignoreCase ? new RegExp(expected, 'i') : expected) >= 0;
  const normal = (/** @type {string} */ raw) => (ignoreCase ? raw.toLowerCase() : raw).replace(/\s+/g, ' ').trim();
  return isPart ? normal(text).includes(normal(expected)) : normal(text) === normal(expected);
}
