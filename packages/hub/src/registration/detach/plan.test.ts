import { expect, test } from "@jest/globals";
import { CLEANUP_PRIORITY_ANNOTATION } from "@spokewise/api";
import { nextWave } from "./plan.js";

const object = (name, priority?, deletionTimestamp?) => ({
  metadata: { name, deletionTimestamp, annotations: priority && { [CLEANUP_PRIORITY_ANNOTATION]: priority } },
});

test.each([
  ["priorities compare as numbers", [object("a", "10"), object("b", "9"), object("c", "9")], ["b", "c"]],
  [
    "a missing or invalid priority is 0",
    [object("a"), object("b", "101"), object("c", "-1"), object("d", "1")],
    ["a", "b", "c"],
  ],
  ["a wave waits until the one before is gone", [object("a", "0", "now"), object("b", "1")], []],
])("%s", (_, objects, want) => expect(nextWave(objects).map(({ metadata }) => metadata.name)).toEqual(want));
