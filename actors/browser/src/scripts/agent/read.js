// Chooses what of a page is worth reading, and hands it over as blocks or markup.

import { modal } from './covers.js';
import { mainLandmarks } from './dom.js';
import { inertCopy } from './extract.js';
import { sectionContainer, sectionFilter } from './filters.js';
import { MarkdownWriter } from './markdown.js';
import { pdfsIn } from './pdfs.js';
import { attached } from './refs.js';
import { roleOf } from './roles.js';
import { restoreSpacing } from './spacing.js';
import { inert } from './text.js';
import { doc, dom } from './unshadowed.js';

/** These landmarks belong to the site, and are the same on each of its pages. */
const SITE_LANDMARKS = /^(navigation|banner|contentinfo|search)$/;

/**
 * @param {object} request
 * @param {number | null} request.root Reads this element alone or, if it is a heading, its section.
 * @param {'markdown' | 'text' | 'html'} request.format
 * @param {boolean} request.links Gives each link's address.
 * @param {boolean} [request.everything] Reads the whole page, and not only its main content.
 * @param {string[]} request.knownPdfs Addresses that the browser has found to be those of PDFs.
 */
export function read({ root: ref, format, links, everything, knownPdfs }) {
  let root;
  if (ref) root = attached(ref);
  else if (everything) root = doc.documentElement;
  else root = mainContent();

  const page = { title: inert(doc.title), url: location.href, pdfs: [] };
  if (!root) return { ...page, blocks: [] };
  if (format === 'html') {
    const copy = inertCopy(root, ['script', 'style', 'noscript', 'template']);
    return { ...page, blocks: [{ text: dom(copy).outerHTML }] };
  }

  /** @type {import('./walk.js').Filter} */
  let filter = () => 'show';
  if (ref && roleOf(root) === 'heading') {
    filter = sectionFilter(root);
    root = sectionContainer(root);
  } else if (!ref && !everything) {
    filter = (element) => (SITE_LANDMARKS.test(roleOf(element)) ? 'skip' : 'show');
  }

  const writer = new MarkdownWriter({ plain: format === 'text', bareLinks: !links, filter });
  const openModal = ref ? undefined : modal();
  if (openModal && !dom(root).contains(openModal)) writer.write(openModal);
  writer.write(root);
  writer.endBlock();
  const blocks = writer.blocks.map((block) => ({ ...block, text: restoreSpacing(block.text, ' ') }));
  return { ...page, blocks, pdfs: pdfsIn(ref ? root : doc.documentElement, knownPdfs) };
}

/** The page's main landmark if it shows exactly one, and otherwise its body. */
function mainContent() {
  const mains = mainLandmarks();
  if (mains.length === 1) return mains[0];
  return doc.body ?? doc.documentElement;
}
