import { expect, test } from "@jest/globals";
import { listRows } from "./listing.js";

const rows = [
  {
    cluster: "east",
    name: "logs",
    addon: "logging",
    state: "failed",
    summary: "Quota exceeded",
    labels: { tier: "Edge" },
  },
  { cluster: "east", name: "web", state: "healthy", summary: "", labels: {} },
  { cluster: "west", name: "logs", addon: "logging", state: "healthy", summary: "", labels: { tier: "core" } },
];

test.each([
  { query: {}, want: [0, 1, 2] },
  { query: { search: " LOGS  east" }, want: [0] },
  { query: { search: "west/logs" }, want: [2] },
  { query: { search: "quota" }, want: [0] },
  { query: { search: "tier=edge" }, want: [0] },
  { query: { search: ".*" }, want: [] },
  { query: { addon: "logging", state: "healthy" }, want: [2] },
  { query: { cluster: "east", offset: 1, limit: 1 }, want: [1] },
])("$query", ({ query, want }) => {
  expect(listRows(rows, query).items).toEqual(want.map((index) => rows[index]));
});

test("the total follows the state filter, and the counts do not", () => {
  expect(listRows(rows, { state: "healthy", limit: 1 })).toMatchObject({ total: 2, counts: { healthy: 2, failed: 1 } });
});
