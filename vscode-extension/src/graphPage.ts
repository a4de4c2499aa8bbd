// The graph's web page. Graphviz runs here, so the page needs no WebAssembly and loads nothing.
import { randomUUID } from "node:crypto";

// Nodes keep their pale fills and dark text in any theme. What lies on the background takes the theme's colours.
const STYLE = `
  body { margin: 0; padding: 12px; box-sizing: border-box; min-height: 100vh; display: flex; }
  svg, p { flex: none; margin: auto; }
  .edge text, .cluster text { fill: var(--vscode-editor-foreground); }
  .edge path, .edge polygon, .cluster polygon, .node path { stroke: var(--vscode-descriptionForeground); }
  .edge polygon { fill: var(--vscode-descriptionForeground); }
  .node { cursor: pointer; outline: none; }
  .node:is(:hover, :focus-visible) path { stroke: var(--vscode-focusBorder); stroke-width: 3; }`;

const SCRIPT = `
  const host = acquireVsCodeApi();
  // The tooltips would only show ids.
  document.querySelectorAll("svg title").forEach((title) => title.remove());
  for (const node of document.querySelectorAll(".node")) {
    node.setAttribute("tabindex", "0");
    node.setAttribute("role", "link");
    node.addEventListener("click", () => host.postMessage(node.id));
    node.addEventListener("keydown", ({ key }) => key === "Enter" && host.postMessage(node.id));
  }
  const centre = document.getElementById(document.body.dataset.centre);
  // The page may have no size yet when this runs.
  new ResizeObserver(() => centre?.scrollIntoView({ block: "center", inline: "center" })).observe(document.body);`;

let graphviz: ReturnType<typeof loadGraphviz> | undefined;

async function loadGraphviz() {
  return (await import("@viz-js/viz")).instance();
}

/** `centre` is the id of the node to scroll to. Graphviz escapes the labels. */
export async function graphPage(dot: string, centre = ""): Promise<string> {
  const options = { format: "svg_inline", graphAttributes: { bgcolor: "transparent" } };
  return page((await (graphviz ??= loadGraphviz())).renderString(dot, options), centre);
}

export function emptyPage(): string {
  return page("<p>Put the cursor on an op.</p>", "");
}

function page(body: string, centre: string): string {
  const nonce = randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<style nonce="${nonce}">${STYLE}</style>
</head>
<body data-centre="${encodeURIComponent(centre)}">${body}<script nonce="${nonce}">${SCRIPT}</script></body>
</html>`;
}
