import { expect, jest, test } from "@jest/globals";

// Every command and the agent import these entry points, so their weight is everyone's start-up time.
test.each(["./index.js", "./public.js"])("%s loads no schema library", async (entry) => {
  for (const library of ["typebox", "ajv", "yaml", "@kubernetes/client-node"]) {
    jest.unstable_mockModule(library, () => {
      throw new Error(`${library} was loaded`);
    });
  }
  expect((await import(entry)).ManifestWork.plural).toBe("manifestworks");
});
