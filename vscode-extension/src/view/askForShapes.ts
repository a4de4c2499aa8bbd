// Asks for the shapes of all inputs in one question, which stays open when the focus moves.
import * as vscode from "vscode";
import type { Shapes, Summary } from "./protocol";

const MOST_INPUTS = 4; // a training program has many static inputs, such as its optimizer's
const MOST_RULES = 4;

/** `chosen` has the last answer, if there was one. */
export async function askForShapes({ inputs, size_rules: rules }: Summary, added: Shapes, chosen: Shapes = []): Promise<Shapes | undefined> {
  const all = [...inputs, ...added.map(([name, shape]) => ({ name, shape, spelled: `[${shape.join(", ")}]` }))];
  const shaped = all.flatMap(({ name, shape, spelled }) => (shape?.length ? [{ name, shape, spelled }] : []));
  const dynamic = shaped.filter(({ shape }) => shape.includes(-1));
  const tensors = shaped.length > MOST_INPUTS && dynamic.length ? dynamic : shaped;
  const [first, second] = tensors;
  if (!first) throw new Error("The model has no input with dims.");
  // A shape without a name is that of the input in its place.
  const inOrder = (text: string) => {
    const typed = shapesIn(text);
    return tensors.map(({ name }, index) => typed.find((each) => each.name === nameIn(name)) ?? (typed[index]?.name ? undefined : typed[index]));
  };
  const complaintAbout = (text: string) => {
    if (shapesIn(text).length !== tensors.length) return "Give one shape for each input, with semicolons between them.";
    const shapes = inOrder(text);
    if (shapes.includes(undefined)) return `The inputs are ${tensors.map(({ name }) => name).join("; ")}.`;
    const isSize = (dim: string) => /^(-1|[1-9]\d{0,14})$/.test(dim);
    const wrong = tensors.find(({ shape }, index) => shapes[index]?.dims.length !== shape.length || !shapes[index].dims.every(isSize));
    return wrong && `Give ${wrong.name} ${wrong.shape.length} sizes from 1 up, with commas between them.`;
  };
  const facts = [...tensors.map(({ name, spelled }) => `${name} is ${spelled}`), ...rules.slice(0, MOST_RULES).map(({ text }) => text)];
  const answer = await vscode.window.showInputBox({
    title: second ? "Shapes of the inputs" : `Shape of ${first.name}`,
    prompt: `${facts.join("; ").replaceAll("](", "] (")}. -1 or ? leaves a dim dynamic.`,
    value: tensors.map(({ name, shape }) => (second ? `${nameIn(name)}: ` : "") + (new Map(chosen).get(name) ?? shape).join(", ")).join("; "),
    ignoreFocusOut: true,
    validateInput: complaintAbout,
  });
  if (answer === undefined) return undefined;
  return tensors.map(({ name }, index) => [name, inOrder(answer)[index]?.dims.map(Number) ?? []]);
}

/** A name as the answer can hold it. */
function nameIn(name: string): string {
  return name.replaceAll(";", ",").trim();
}

function shapesIn(text: string): { name?: string; dims: string[] }[] {
  return text.split(";").filter((part) => part.trim()).map((part) => {
    const [, name, sizes = ""] = /^(?:(.*):)?(.*)$/s.exec(part) ?? [];
    return { name: name?.trim(), dims: sizes.replace(/[[\]]/g, "").replaceAll("?", "-1").split(/[\s,x×]+/).filter(Boolean) };
  });
}
