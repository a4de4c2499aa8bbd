// Finds the attributes that say nothing about what an op computes.
const STRING = String.raw`"(?:\\.|[^"\\])*"`;
// Paddle's own print puts a kind, such as `(Int64)`, before some values.
const VALUE = String.raw`(?:\([\w.]+\))?(?:${STRING}|\[(?:${STRING}|[^"\]])*\]|[\w-]+(?:\([^()]*\))?)`;

/** The start and end column of each that has one of the server's `names`, with the comma after it. */
export function bookkeepingIn(line: string, names: string[]): [number, number][] {
  // Strings and comments match first, so that nothing is found inside them.
  const piece = new RegExp(String.raw`${STRING}|//.*|(?<![\w.@%])(${names.join("|")})\s*:\s*${VALUE},?`, "g");
  return [...line.matchAll(piece)].filter((found) => found[1]).map(({ 0: text, index }) => [index, index + text.length]);
}
