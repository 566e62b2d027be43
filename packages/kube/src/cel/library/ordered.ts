// Quantities and semantic versions.
import { func, method, succeeds, type Overload } from "../overload.js";
import { bool, int, opaqueType, text, type Param } from "../values.js";

const order = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

const comparisons = <T>(type: Param<T>, compare: (a: T, b: T) => number): Overload[] => [
  method("compareTo", [type, type], (a, b) => BigInt(compare(a, b))),
  method("isLessThan", [type, type], (a, b) => compare(a, b) < 0),
  method("isGreaterThan", [type, type], (a, b) => compare(a, b) > 0),
];

/** Held in billionths, the precision to which Kubernetes rounds up. */
const quantity = opaqueType<bigint>("quantity", String);
const UNIT = 10n ** 9n;
const QUANTITY = /^([+-]?)(?=\.?\d)(\d{0,99})(?:\.(\d{0,99}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;

function parseQuantity(source: string): bigint {
  const [found, sign, whole = "", fraction = "", binary, decimal, exponent = "0"] = QUANTITY.exec(source) ?? [];
  if (!found) throw new Error("the text is no quantity, such as 100m or 2Gi");
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? "KMGTPE".indexOf(binary) + 1 : 0);
  const power = (decimal ? 3 * ("num kMGTPE".indexOf(decimal) - 3) : Number(exponent)) + 9 - fraction.length;
  const scale = 10n ** BigInt(Math.abs(power));
  return (sign === "-" ? -1n : 1n) * (power >= 0 ? digits * scale : (digits + scale - 1n) / scale);
}

const isInteger = (amount: bigint): boolean =>
  amount % UNIT === 0n && BigInt.asIntN(64, amount / UNIT) === amount / UNIT;

function asInteger(amount: bigint): bigint {
  if (!isInteger(amount)) throw new Error("the quantity is no 64-bit integer");
  return amount / UNIT;
}

const amount: Param<bigint> = (value) => {
  const whole = int(value);
  return whole === undefined ? quantity(value) : whole * UNIT;
};

interface Version {
  numbers: bigint[];
  preRelease: string[];
}

const version = opaqueType<Version>(
  "semver",
  ({ numbers, preRelease }) => `${numbers.join(".")}-${preRelease.join(".")}`,
);
const NUMBER = /^(0|[1-9]\d{0,18})$/;
const IDENTIFIER = /^[\da-z-]+$/i;

/** `normalize` forgives a leading v, leading zeros, and a missing minor or patch number. */
function parseVersion(source: string, normalize = false): Version {
  const [, core = "", pre, build] = /^([^-+]*)(?:-([^+]*))?(?:\+(.*))?$/s.exec(source) ?? [];
  let numbers = (normalize ? core.replace(/^v/, "") : core).split(".");
  if (normalize) numbers = numbers.map((part) => part.replace(/^0+(?=\d)/, ""));
  while (normalize && numbers.length < 3 && pre === undefined && build === undefined) numbers.push("0");
  const preRelease = pre?.split(".") ?? [];
  const valid =
    numbers.length === 3 &&
    numbers.every((part) => NUMBER.test(part)) &&
    preRelease.every((part) => (/^\d+$/.test(part) ? NUMBER : IDENTIFIER).test(part)) &&
    (build?.split(".") ?? []).every((part) => IDENTIFIER.test(part));
  if (!valid) throw new Error("the text is no semantic version, such as 1.2.3; semver(text, true) also takes v1.2");
  return { numbers: numbers.map(BigInt), preRelease };
}

function compareIdentifiers(a: string, b: string | undefined): number {
  if (b === undefined) return 1;
  const [aIsNumber, bIsNumber] = [NUMBER.test(a), NUMBER.test(b)];
  return aIsNumber && bIsNumber ? order(BigInt(a), BigInt(b)) : order(bIsNumber, aIsNumber) || order(a, b);
}

function compareVersions(a: Version, b: Version): number {
  const steps = [
    ...a.numbers.map((number, at) => order(number, b.numbers[at])),
    order(a.preRelease.length === 0, b.preRelease.length === 0),
    ...a.preRelease.map((part, at) => compareIdentifiers(part, b.preRelease[at])),
    order(a.preRelease.length, b.preRelease.length),
  ];
  return steps.find((step) => step !== 0) ?? 0;
}

export const ordered: Overload[] = [
  func("quantity", [text], (source) => quantity.of(parseQuantity(source))),
  func("isQuantity", [text], succeeds(parseQuantity)),
  ...[func, method].map((define) => define("sign", [quantity], (each) => BigInt(order(each, 0n)))),
  method("isInteger", [quantity], isInteger),
  method("asInteger", [quantity], asInteger),
  method("asApproximateFloat", [quantity], (each) => Number(`${each}e-9`)),
  method("add", [quantity, amount], (a, b) => quantity.of(a + b)),
  method("sub", [quantity, amount], (a, b) => quantity.of(a - b)),
  ...comparisons(quantity, order),

  func("semver", [text], (source) => version.of(parseVersion(source))),
  func("semver", [text, bool], (source, normalize) => version.of(parseVersion(source, normalize))),
  func("isSemver", [text], succeeds(parseVersion)),
  func("isSemver", [text, bool], succeeds(parseVersion)),
  ...["major", "minor", "patch"].map((name, at) => method(name, [version], ({ numbers }) => numbers[at] ?? 0n)),
  ...comparisons(version, compareVersions),
];
