// Tells PIR from other JSON before there is a server to ask. Follows pirls/serial/sniff.py.
const PADDLE_START = /^\s*\{\s*"base_code"\s*:\s*\{\s*"magic"/;
const MARK = /"magic"\s*:\s*"pir"|"#"\s*:\s*"(?:region_0|block_0|0\.t_dtensor)"/;
const DAMAGED_START = /^[^:]{0,16}(?:base_code|:\s*\{\s*"magic"\s*:\s*"pir"\s*,)/;
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g;
export const WINDOW = 1 << 16;

/** Takes the first and the last `WINDOW` characters. */
export function isPir(head: string, tail: string): boolean {
  if (PADDLE_START.test(head)) return true;
  if (!/^\s*\{/.test(head) || !(MARK.test(head) || MARK.test(tail))) return false;
  let depth = 0;
  for (const [token] of head.matchAll(STRING_OR_BRACKET)) {
    depth += Number("[{".includes(token)) - Number("]}".includes(token));
    if (depth <= 1 && (token === '"base_code"' || token === '"program"')) return true;
  }
  return DAMAGED_START.test(head);
}
