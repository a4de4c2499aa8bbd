// What the server's `pirls/view…` requests answer, and what the page and the extension tell each other.
export type Severity = "error" | "warning" | "hint";

export interface GraphNode {
  key: string; // outlives most edits
  parent: number | null; // a position before this node's
  kind: "op" | "input" | "output" | "layer" | "region" | "run";
  title: string;
  lines: string[];
  names?: string[]; // by which a search finds an op
}

export interface Graph {
  nodes: GraphNode[];
  edges: [source: number, target: number, label: string][];
}

export interface Problem {
  severity: Severity;
  rule: string;
  message: string;
  count: number; // the hints of one rule are one entry
  node?: string | null;
  others?: string[]; // nodes with the same problem
}

export interface Port {
  name: string;
  dtype: string | null;
  shape: number[] | null;
  spelled: string; // with named sizes
  remarks: string[]; // why some dims are `?`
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

export interface Details {
  title: string;
  name: string;
  explanation: string;
  layer: string;
  operands: Connection[];
  results: Connection[];
  attributes: { name: string; text: string; isChosen: boolean }[];
  weights: { name: string; text: string }[];
}

export interface Edited {
  path: string;
  report: string;
  ops: { before: number; after: number };
  warnings: string[];
}

export type Action =
  | { name: "shapes" | "prune" | "simplify" | "json" }
  | { name: "addOutput" | "endHere" | "startHere"; value: string }
  | { name: "convert"; target?: string }
  | { name: "text"; node?: string };

/** Where a view stands in its file. The page keeps it for the extension over a reload. */
export interface Place {
  uri: string;
  program: number;
}

export type ToPage =
  | { kind: "graph"; graph: Graph | null; place: Place; reveal?: string }
  | { kind: "overview"; overview: Overview; name: string }
  | { kind: "targets"; targets: Verdict[] }
  | { kind: "details"; node: string; details: Details }
  | { kind: "reveal"; node: string }
  | { kind: "failure"; message: string };

export type FromPage =
  | { kind: "ready" }
  | { kind: "select"; node: string; isByUser: boolean }
  | { kind: "act"; action: Action };
