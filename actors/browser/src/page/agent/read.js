// Chooses what of a page is worth reading, and hands it over as blocks or markup.

import { modal } from './covers.js';
import { isVisible } from './dom.js';
import { inertCopy } from './extract.js';
import { Writer } from './markdown.js';

import { attached } from './refs.js';
import { roleOf } from './roles.js';
import { inert } from './text.js';
import { sectionBounds, sectionEnd, span } from './views.js';

/** @param {Element} element */
function isSiteFurniture(element) {
  return /^(navigation|banner|contentinfo|search)$/.test(roleOf(element));
}

function mainContent() {
  const mains = [...document.querySelectorAll('main,[role=main]')].filter(isVisible);
  return mains.length === 1 ? mains[0] : (document.body ?? document.documentElement);
}

/**
 * @param {{ root?: number, format: 'markdown' | 'text' | 'html', everything?: boolean }} request
 */
export function read({ root: ref, format, everything }) {
  const root = ref ? attached(ref) : everything ? document.documentElement : mainContent();
  const page = { title: inert(document.title), url: location.href };
  if (format === 'html')
    return { ...page, blocks: [{ text: inertCopy(root, ['script', 'style', 'noscript', 'template']).outerHTML }] };
  const isSection = !!ref && roleOf(root) === 'heading';
  const writer = new Writer(
    format === 'text',
    isSection
      ? span(root, sectionEnd(root))
      : (element) => (!ref && !everything && isSiteFurniture(element) ? 'skip' : 'show'),
  );
  const dialog = ref ? undefined : modal();
  if (dialog && !root.contains(dialog)) writer.write(dialog);
  writer.write(isSection ? sectionBounds(root) : root);
  writer.endBlock();
  return { ...page, blocks: writer.blocks };
}
