export interface SpokewiseErrorOptions {
  /** The same input would fail again, so the work is not retried until something changes. */
  terminal?: boolean;
  cause?: unknown;
}

/** Says which object is affected, what is wrong and what to do. Branch on `code`, never on the text. */
export class SpokewiseError extends Error {
  override readonly name: string = "SpokewiseError";
  readonly code: string;
  readonly terminal: boolean;

  constructor(code: string, message: string, { terminal = false, ...options }: SpokewiseErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.terminal = terminal;
  }
}

const fieldOf = (error: unknown, field: string): string | undefined => {
  const value = (error as Record<string, unknown> | null | undefined)?.[field];
  return typeof value === "string" ? value : undefined;
};

/** The `code` of ours or of Node's errors. Errors from another realm fail `instanceof`, so this goes by shape. */
export const codeOf = (error: unknown): string | undefined => fieldOf(error, "code");

/** The text of anything that was thrown. */
export const messageOf = (error: unknown): string => fieldOf(error, "message") || (codeOf(error) ?? String(error));
