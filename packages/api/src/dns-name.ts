/** Unanchored patterns of RFC 1123 names. */
export const DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
export const DNS_SUBDOMAIN = `${DNS_LABEL}(\\.${DNS_LABEL})*`;

const label = new RegExp(`^${DNS_LABEL}$`);
const subdomain = new RegExp(`^${DNS_SUBDOMAIN}$`);

/** Whether `name` can name a namespace, and so a cluster. */
export const isDnsLabel = (name: string): boolean => name.length <= 63 && label.test(name);

/** Whether `name` can name an object of most kinds. */
export const isDnsSubdomain = (name: string): boolean => name.length <= 253 && subdomain.test(name);
