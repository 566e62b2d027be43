// The code of every SpokewiseError, followed through subclasses, constants and the helpers that pass one on.
import { nodesIn, sourcesWith, ts } from "./sources.js";
import { sorted } from "./text.js";

const isCall = (node) => ts.isCallExpression(node) || ts.isNewExpression(node);

/** What a call calls: for `super(...)`, the class that is extended. */
const calleeOf = (call) =>
  call.expression.kind === ts.SyntaxKind.SuperKeyword
    ? ts.findAncestor(call, ts.isClassLike).heritageClauses[0].types[0].expression.getText()
    : call.expression.getText();

export function errorCodes() {
  const files = sourcesWith(/Error\b/);
  const calls = files.flatMap((file) => nodesIn(file, isCall));

  /** The codes that callers give to `name` at `position`. A helper is looked for in its own file alone. */
  const givenTo = (name, position, file) =>
    calls
      .filter((call) => (!file || call.getSourceFile() === file) && calleeOf(call).split(".").at(-1) === name)
      .flatMap((call) => codesOf(call.arguments[position]));

  function codesOf(node) {
    const file = node.getSourceFile();
    if (ts.isStringLiteral(node)) return [node.text];
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap(codesOf);
    const isIt = (declaration) => declaration.name.getText() === node.getText();
    const taker = ts.findAncestor(node, (each) => ts.isFunctionLike(each) && each.parameters.some(isIt));
    if (taker) {
      const { name } = taker.name ? taker : taker.parent;
      return givenTo(name.getText(), taker.parameters.findIndex(isIt), !ts.isConstructorDeclaration(taker) && file);
    }
    const [constant] = nodesIn(file, (each) => ts.isVariableDeclaration(each) && isIt(each));
    if (constant?.initializer) return codesOf(constant.initializer);
    const { line } = file.getLineAndCharacterOfPosition(node.getStart());
    throw new Error(`${file.fileName}:${line + 1}: cannot tell which error code this is. Write it as a plain string.`);
  }

  // The dashboard also answers with a `code` where what went wrong was not one of our errors.
  const isAnswer = (node) =>
    ts.isPropertyAssignment(node) && node.name.getText() === "code" && ts.isStringLiteral(node.initializer);
  const answers = files.flatMap((file) => nodesIn(file, isAnswer)).map((node) => node.initializer.text);
  return sorted([...givenTo("SpokewiseError", 0), ...answers]);
}
