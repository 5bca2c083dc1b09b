const RANKING_MS = 600;

/** A planted fault: one rope has no price. */
export function totalOf(ropes) {
  let total = 0;
  for (const rope of ropes) {
    total += rope.price.cents;
  }
  return total;
}

/** A planted fault: this holds up the page. */
export function rank(ropes) {
  const end = performance.now() + RANKING_MS;
  while (performance.now() < end);
  return ropes.toReversed();
}
