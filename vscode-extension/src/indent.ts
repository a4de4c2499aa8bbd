// Works on tokens: JSON.parse would round 64-bit integers and respell floats.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\[[^[\]{}"]*\]|\{\}|[[\]{},:]/g;

/** Lays out compact JSON. A list of numbers stays on one line. */
export function indent(json: string): string {
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(depth);
  return json.replace(TOKEN, (token) => {
    if (token === "{" || token === "[") {
      depth += 1;
      return token + newline();
    }
    if (token === "}" || token === "]") {
      depth -= 1;
      return newline() + token;
    }
    return token === "," ? token + newline() : token === ":" ? ": " : token;
  });
}
