import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder } from "../../test/scratch.js";
import { writeStateFile } from "./state-folder.js";

const { dir, write } = scratchFolder();
const modeOf = (path) => statSync(path).mode & 0o7777;

test("an existing folder is made private, and so is what goes into it", async () => {
  write("open/earlier", "kept");
  const [folder, file] = [join(dir, "open"), join(dir, "open", "key")];
  await writeStateFile(folder, "key", "one");
  await writeStateFile(folder, "key", "two");
  expect([modeOf(folder), modeOf(file), readFileSync(file, "utf8")]).toEqual([0o700, 0o600, "two"]);
  expect(readdirSync(folder).sort()).toEqual(["earlier", "key"]);
});

test("a folder that all users share is refused, and stays as it was", async () => {
  write("shared/theirs", "kept");
  const folder = join(dir, "shared");
  chmodSync(folder, 0o1777);
  await expect(writeStateFile(folder, "key", "one")).rejects.toThrow(/all users share it.*--state-dir/);
  expect([modeOf(folder), readdirSync(folder)]).toEqual([0o1777, ["theirs"]]);
});

test("a path that cannot be a folder is refused with the remedy", async () => {
  await expect(writeStateFile(write("file", ""), "key", "one")).rejects.toThrow(
    /Cannot use .*file as the state folder.*--state-dir/,
  );
});
