// The names that users store in objects, branch on or set.
import { errorCodes } from "./error-codes.js";
import { nodesIn, sourcesWith, ts } from "./sources.js";
import { report, sorted } from "./text.js";

const KEY = /^([\w*.-]+\.)?spokewise\.io\/(?!v\d\w*$)[\w*.-]*$/;
const VARIABLE = /^[A-Z][A-Z0-9_]+$/;

/** Annotations, labels, finalizers and Secret types. `*` stands for a part that varies. */
function keys() {
  const isText = (node) => ts.isStringLiteralLike(node) || ts.isTemplateExpression(node);
  const textOf = (node) =>
    node.text ?? [node.head, ...node.templateSpans.map((span) => span.literal)].map((part) => part.text).join("*");
  const texts = sourcesWith(/spokewise\.io\//).flatMap((file) => nodesIn(file, isText).map(textOf));
  return sorted(texts.filter((text) => KEY.test(text)).map((key) => key.replace(/\/$/, "/*")));
}

function variables() {
  const isEnv = (node) => node !== undefined && /(^|\.)env$/.test(node.getText());
  const isRead = (node) =>
    (ts.isPropertyAccessExpression(node) && isEnv(node.expression)) ||
    (ts.isBindingElement(node) && isEnv(node.parent.parent.initializer));
  const reads = sourcesWith(/\benv\b/).flatMap((file) => nodesIn(file, isRead));
  return sorted(reads.map((node) => (node.propertyName ?? node.name).getText()).filter((name) => VARIABLE.test(name)));
}

export const namesReport = () =>
  report("Keys in objects, error codes, and the environment variables that are read apart from flags", [
    ...keys().map((key) => `key ${key}`),
    "",
    ...errorCodes().map((code) => `error ${code}`),
    "",
    ...variables().map((name) => `variable ${name}`),
  ]);
