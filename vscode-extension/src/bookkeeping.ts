// Finds the attributes that say nothing about what an op computes.
const NAMES =
  "is_distributed|is_parameter|need_clip|op_callstack|op_namescope|op_role|origin_id|persistable|stop_gradient|" +
  "struct_name|trainable";
const STRING = String.raw`"(?:\\.|[^"\\])*"`;
// Paddle's own print puts a kind, such as `(Int64)`, before some values.
const VALUE = String.raw`(?:\([\w.]+\))?(?:${STRING}|\[(?:${STRING}|[^"\]])*\]|[\w-]+)`;
// Strings and comments match first, so that nothing is found inside them.
const PIECE = new RegExp(String.raw`${STRING}|//.*|(?<![\w.@%])(${NAMES})\s*:\s*${VALUE},?`, "g");

/** The start and end column of each, with the comma after it. */
export function bookkeepingIn(line: string): [number, number][] {
  return [...line.matchAll(PIECE)].filter((found) => found[1]).map(({ 0: text, index }) => [index, index + text.length]);
}
