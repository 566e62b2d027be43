// Registrations also come from JavaScript and from templates. A misspelt field could grant more than was meant, so
// unknown fields are refused.
import { isDnsLabel, isDnsSubdomain, isRecord, type JsonObject } from "@spokewise/api";

/** Gives what is wrong with the value at `path`, if anything is. */
type Check = (value: unknown, path: string) => string | undefined;

const SIGNER_NAME = /^([a-z0-9][a-z0-9-]*[a-z0-9]\.)+[a-z]+\/[a-z0-9.-]+$/;

const is =
  (expected: string, holds: (value: unknown) => boolean): Check =>
  (value, path) =>
    holds(value) ? undefined : `\`${path}\` must be ${expected}`;

const textThat = (expected: string, holds: (text: string) => boolean): Check =>
  is(expected, (value) => typeof value === "string" && holds(value));

const listOf =
  (item: Check): Check =>
  (value, path) =>
    Array.isArray(value)
      ? value.map((each, index) => item(each, `${path}[${index}]`)).find(Boolean)
      : `\`${path}\` must be a list`;

/** Every field is optional, unless `whole` says otherwise. */
const objectOf =
  (fields: Record<string, Check>, whole?: (value: JsonObject) => string | false): Check =>
  (value, path) => {
    if (!isRecord(value)) return `\`${path}\` must be an object`;
    for (const [name, field] of Object.entries(value)) {
      const check = Object.hasOwn(fields, name) ? fields[name] : undefined;
      if (!check) return `\`${path}\` has no field "${name}". Its fields are ${Object.keys(fields).join(", ")}`;
      const problem = field === undefined ? undefined : check(field, `${path}.${name}`);
      if (problem) return problem;
    }
    const problem = whole?.(value);
    return problem ? `\`${path}\` ${problem}` : undefined;
  };

const name = textThat("text that is not empty", Boolean);
const names = listOf(name);
const namespace = textThat("the name of a namespace", isDnsLabel);
const roleName = textThat("the name of a role", (text) => !/^\.{0,2}$|[/%]/.test(text));
const isFunction = (value: unknown): boolean => typeof value === "function";
const filled = (list: unknown): boolean => Array.isArray(list) && list.length > 0;

const rule = objectOf(
  {
    apiGroups: listOf(textThat("text", () => true)),
    resources: names,
    resourceNames: names,
    nonResourceURLs: names,
    verbs: names,
  },
  ({ verbs, apiGroups, resources, nonResourceURLs }) =>
    !(filled(verbs) && (filled(nonResourceURLs) || (filled(apiGroups) && filled(resources)))) &&
    'needs `apiGroups` ("" is the core group), `resources` and `verbs`',
);

const permission = objectOf(
  {
    rules: listOf(rule),
    role: roleName,
    clusterRole: roleName,
    namespace,
    clusterWide: is("true or false", (value) => typeof value === "boolean"),
  },
  ({ rules, role, clusterRole, namespace, clusterWide }) => {
    if ([rules, role, clusterRole].filter(Boolean).length !== 1)
      return "needs one of `rules`, `role` and `clusterRole`";
    return Boolean(clusterWide && (namespace ?? role)) && "is `clusterWide`, so it can have no `namespace` or `role`";
  },
);

const customSigner = objectOf(
  {
    signerName: textThat(
      "a name such as example.com/metrics, outside kubernetes.io",
      (text) => SIGNER_NAME.test(text) && !text.startsWith("kubernetes.io/"),
    ),
    subject: objectOf({ user: name, groups: names, organizationUnits: names }),
    signingCA: objectOf(
      { namespace, name: textThat("the name of a Secret", isDnsSubdomain) },
      (secret) => !secret.name && "needs a `name`",
    ),
    lifetimeSeconds: is("a whole number above 0", (value) => Number.isInteger(value) && (value as number) > 0),
    usages: listOf(textThat('"client" or "server"', (text) => text === "client" || text === "server")),
    sign: is("a function", isFunction),
  },
  ({ signerName, signingCA, sign, usages }) => {
    if (!signerName) return "needs a `signerName`";
    if (usages && !filled(usages)) return "needs at least one of `usages`";
    return Boolean(signingCA && sign) && "can have `signingCA` or `sign`, but not both";
  },
);

const registration = objectOf(
  {
    kubeClient: objectOf({ permissions: listOf(permission), subject: objectOf({ user: name, groups: names }) }),
    customSigners: listOf(customSigner),
    agentName: name,
    approve: is('"manual" or a function', (value) => value === "manual" || isFunction(value)),
  },
  ({ customSigners = [] }) => {
    const secrets = (customSigners as { signerName: string }[]).map(({ signerName }) => signerName.replace("/", "-"));
    return new Set(secrets).size < secrets.length && "has two `customSigners` whose Secrets would have the same name";
  },
);

export const registrationProblem = (declared: unknown): string | undefined => registration(declared, "registration");
