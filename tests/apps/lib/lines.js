// Looks for words and refs in the lines of a reply.

const asPattern = (words) => (words instanceof RegExp ? words : new RegExp(words.replace(/[^\w ]/g, '\\$&')));

export const refIn = (text) => /\[ref=(\w+)\]/.exec(text)?.[1];

/** Whether the first control in this part of a line can be acted on. */
export const isLive = (rest) => refIn(rest) && !/\[(disabled|inert)\]/.test(rest.split('[ref=')[0]);

/** The first usable line that has the words, from those words on. With `after`, the search begins at those words. */
export function lineFrom(text, words, after, isUsable) {
  const start = after ? text.search(asPattern(after)) : 0;
  if (start < 0) return undefined;
  for (const found of text.slice(start).matchAll(new RegExp(asPattern(words), 'g'))) {
    const rest = text.slice(start + found.index).split('\n')[0];
    if (isUsable(rest)) return rest;
  }
  return undefined;
}
