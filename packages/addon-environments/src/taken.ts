import { KubeApiError } from "@spokewise/kube/public";

/** Not every 409 says so: a quota that could not be charged answers with one too, and then nothing was created. */
export const isTaken = (error: unknown): boolean => error instanceof KubeApiError && error.reason === "AlreadyExists";
