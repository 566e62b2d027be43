import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "@jest/globals";

/** A folder that lasts as long as the test file. */
export function scratchFolder() {
  const dir = mkdtempSync(join(tmpdir(), "spokewise-test-"));
  afterAll(() => rmSync(dir, { recursive: true, force: true }));
  return {
    dir,
    write(name, content) {
      const path = join(dir, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
  };
}

/** The same text as different editors and shells save it. */
export const savedForms = [
  { form: "with a byte order mark", save: (text) => `\uFEFF${text}` },
  { form: "with CRLF", save: (text) => text.replaceAll("\n", "\r\n") },
  { form: "as UTF-16LE", save: (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le") },
  { form: "as UTF-16BE", save: (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16() },
  { form: "with comments and document marks", save: (text) => `# mine\n---\n${text}\n# end\n---\n` },
];
