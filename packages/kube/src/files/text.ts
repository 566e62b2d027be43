import { closeSync, openSync, readSync } from "node:fs";
import { codeOf, messageOf, SpokewiseError } from "@spokewise/api";

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  // Without a byte order mark, UTF-16 shows in the zero half of the first character.
  if (first && second === 0) return "utf-16le";
  return first === 0 && second ? "utf-16be" : "utf-8";
}

/** Text as editors and PowerShell save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ending. */
export function decodeText(bytes: Uint8Array, source: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r+\n|\r/g, "\n");
  } catch (cause) {
    const line = new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1).join().split("\n").length;
    const message = `${source}:${line}: the text is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`;
    throw new SpokewiseError("FILE_ENCODING", message, { terminal: true, cause });
  }
}

const PROBLEMS: Record<string, string> = {
  ENOENT: "it does not exist. Check the path",
  EISDIR: "it is a folder. Name a file in it",
  EACCES: "permission denied. Check its owner and mode",
};

const MAX_MIB = 32;

/** Reads in pieces, because a pipe has no size to check beforehand. */
function readBounded(path: string): Buffer {
  const file = openSync(path, "r");
  try {
    const pieces: Buffer[] = [];
    for (let size = 0; size <= MAX_MIB * 2 ** 20;) {
      const piece = Buffer.allocUnsafe(2 ** 16);
      const length = readSync(file, piece);
      if (length === 0) return Buffer.concat(pieces);
      pieces.push(piece.subarray(0, length));
      size += length;
    }
    throw new Error(`it is larger than ${MAX_MIB} MiB. Check that it is the right file, or split it`);
  } finally {
    closeSync(file);
  }
}

/** Reads a user's text file. `role` says what the file is for, such as "kubeconfig". */
export function readTextFile(path: string, role: string): string {
  let bytes: Buffer;
  try {
    bytes = readBounded(path);
  } catch (cause) {
    const problem = PROBLEMS[codeOf(cause) ?? ""] ?? messageOf(cause);
    throw new SpokewiseError("FILE_UNREADABLE", `Cannot read the ${role} ${path}: ${problem}.`, { cause });
  }
  return decodeText(bytes, path);
}
