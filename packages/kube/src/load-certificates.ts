import type * as certificates from "./certificates.js";
import { lazily } from "./lazily.js";

export const loadCertificates: () => Promise<typeof certificates> = lazily(() => import("./certificates.js"));
