// What the server's `pirls/view…` requests answer, and what the page and the extension tell each other.
export type Severity = "error" | "warning" | "hint";

export type Family = "product" | "norm" | "activation" | "resampling" | "arranging" | "detection" | "other";

export interface GraphNode {
  key: string; // outlives most edits
  parent: number | null; // a position before this node's
  kind: "op" | "input" | "output" | "layer" | "region" | "run";
  title: string;
  lines: string[];
  names?: string[]; // by which a search finds an op
  family?: Family;
}

export interface Graph {
  nodes: GraphNode[];
  edges: [source: number, target: number, label: string][];
}

/** What is marked in the graph. */
export interface Mark {
  severity: Severity;
  message: string;
  node?: string | null;
  others?: string[]; // nodes with the same mark
}

export interface Problem extends Mark {
  rule: string;
  count: number; // the hints of one rule are one entry
}

export interface Port {
  name: string;
  dtype: string | null;
  shape: number[] | null;
  spelled: string; // with named sizes
  remarks: string[]; // why some dims are `?`
  node: string | null;
}

export interface SizeRule {
  text: string;
  title: string; // of the op that sets it
  node: string | null;
}

/** The part of `pirls info --output-format json` that the page shows, with shapes as people read them. */
export interface Summary {
  ops: number;
  version: number | null;
  loads_on: string[];
  fails_with_onednn?: string[];
  inputs: Port[];
  outputs: Port[];
  size_rules: SizeRule[];
  parameters: { tensors: number; elements: number | null; bytes: number | null };
  unused_parameters: { tensors: number };
  macs: number | null;
}

export interface Overview {
  problems: Problem[];
  complaint?: string; // about the configuration
  dump?: string; // which program of a log this is
  weights?: { severity: Severity | "sound"; text: string };
  summary?: Summary | null;
}

export interface Verdict {
  name: string;
  title: string;
  status: "works" | "converts" | "blocked" | "unknown";
  blockedBy: string[];
  reasons: string[];
}

export interface Connection {
  port: string;
  text: string;
  type: string;
  links: { node: string; title: string }[];
  canCut?: boolean;
}

/** A value at which the model is cut: its label, such as `%7`, its op's node, and the name that it gets. */
export interface Cut {
  value: string;
  node: string;
  name: string;
}

export interface Details {
  title: string;
  name: string;
  givenName: string; // of an input, an output or a parameter
  explanation: string;
  layer: string;
  operands: Connection[];
  results: Connection[];
  attributes: { name: string; text: string; isChosen: boolean }[];
  weights: { name: string; text: string; spread?: Spread | null }[];
  /** The values that would become outputs if the model ended before this op, and the outputs that would go. */
  endBefore: { added: Cut[]; removed: string[] } | null;
}

/** Of a weight's finite numbers. */
export interface Spread {
  least: number;
  greatest: number;
  mean: number;
  deviation: number;
  zeros: number; // their share
  bars: number[]; // of equal width, from the least to the greatest
  sampled: number | null; // how many numbers were looked at, if not all
}

export type Shapes = [input: string, dims: number[]][];

/** The runtime or the release to write for. With neither, the model stays as it is. */
export interface Format {
  target?: string;
  paddle?: string;
}

export interface EditRequest extends Format {
  /** Named as in `pirls.edit`. */
  edits: {
    shape?: Shapes;
    outputs?: [name: string | null, value: string][];
    add_outputs?: [name: string, value: string][];
    inputs?: [name: string, value: string][];
    rename?: [old: string, name: string][];
    prune?: boolean;
    simplify?: boolean;
  };
}

export type Tensors = [name: string, type: [dtype: string, dims: number[]] | null][];

export interface Edited {
  path: string | null; // null if the edit was only tried
  report: string | null;
  ops: { before: number; after: number };
  dropped: string[]; // the nodes of the ops that go
  inputs: Tensors;
  outputs: Tensors;
  warnings: string[];
}

/** One entry in the list of what is to be written. */
export type Change =
  | { kind: "shapes"; shapes: Shapes }
  | ({ kind: "addOutput" | "addInput" } & Cut)
  | { kind: "removeOutput"; old: string }
  | { kind: "rename"; old: string; name: string }
  | { kind: "prune" | "simplify" }
  | { kind: "convert"; title: string; format: Format };

export type Action =
  | { name: "json" | "convert" }
  | { name: "text"; node?: string }
  | { name: "shapes"; chosen?: Shapes; added: Shapes } // `added` has the inputs that cuts make
  | { name: "write"; request: EditRequest; digest: string }
  | { name: "savePicture"; svg: string };

/** Where a view stands in its file. The page keeps it for the extension over a reload. */
export interface Place {
  uri: string;
  program: number;
}

export type Trial = { edited: Edited } | { refusals: string[] };

export type ToPage =
  | { kind: "graph"; graph: Graph | null; place: Place; digest?: string; reveal?: string }
  | { kind: "overview"; overview: Overview; name: string }
  | { kind: "targets"; targets: Verdict[] }
  | { kind: "suspects"; suspects: Mark[] }
  | { kind: "details"; node: string; details: Details }
  | { kind: "reveal"; node: string }
  | { kind: "change"; change: Change }
  | { kind: "tried"; request: EditRequest; trial: Trial }
  | { kind: "failure"; message: string };

export type FromPage =
  | { kind: "ready" }
  | { kind: "select"; node: string; isByUser: boolean }
  | { kind: "try"; request: EditRequest }
  | { kind: "act"; action: Action };
