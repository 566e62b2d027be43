import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder } from "../../test/scratch.js";
import { StateFolder } from "./state-folder.js";

const { dir, write } = scratchFolder();
const modeOf = (path) => statSync(path).mode & 0o777;

test("an existing folder is made private, and so is what goes into it", async () => {
  write("open/earlier", "kept");
  const folder = await StateFolder.open(join(dir, "open"));
  await folder.write("key", "one");
  await folder.write("key", "two");
  expect([modeOf(folder.dir), modeOf(folder.path("key"))]).toEqual([0o700, 0o600]);
  expect([await folder.read("key"), await folder.read("absent")]).toEqual(["two", undefined]);
  expect(readdirSync(folder.dir).sort()).toEqual(["earlier", "key"]);
});

test("a path that cannot be a folder is refused with the remedy", async () => {
  await expect(StateFolder.open(write("file", ""))).rejects.toThrow(
    /Cannot use .*file as the state folder.*--state-dir/,
  );
});
