import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { afterAll, expect, test } from "@jest/globals";
import packets from "dns-packet";
import { serveDns } from "./dns.js";

const member = (name, podIP, status = "True", app = "db") => ({
  metadata: { name, labels: { app } },
  spec: { hostname: name, subdomain: app, containers: [{ ports: [{ name: "sql", containerPort: 5433 }] }] },
  status: { podIP, conditions: [{ type: "Ready", status }] },
});
const MANY = Array.from({ length: 100 }, (_, index) => member(`m${index}`, `10.1.1.${index}`, "True", "many"));
const PODS = [member("db-0", "10.1.0.1"), member("db-1", "10.1.0.2"), member("db-2", "10.1.0.3", "False"), ...MANY];
const ports = [{ name: "sql", protocol: "TCP", port: 5432, targetPort: "sql" }];
const SERVICES = {
  front: { ports },
  db: { clusterIP: "None", selector: { app: "db" }, ports },
  many: { clusterIP: "None", selector: { app: "many" } },
  outside: { type: "ExternalName", externalName: "example.test" },
  loop: { type: "ExternalName", externalName: "loop.web.svc.cluster.local" },
};
const directory = {
  service: (namespace, name) =>
    namespace === "web" && SERVICES[name] && { metadata: { namespace, name }, spec: SERVICES[name] },
  pods: () => PODS,
  addressOf: () => "10.96.0.9",
};

const asked = [];
const upstream = createSocket("udp4").on("message", (message, from) => {
  const { id, questions } = packets.decode(message);
  asked.push(questions[0].name);
  const answers = [{ name: questions[0].name, type: "A", ttl: 1, data: "192.0.2.1" }];
  upstream.send(packets.encode({ id, type: "response", questions, answers }), from.port, from.address);
});
await once(upstream.bind(0, "127.0.0.1"), "listening");
const server = await serveDns(
  directory,
  { host: "127.0.0.1", port: 0 },
  { host: "127.0.0.1", port: upstream.address().port },
);
const resolver = new Resolver({ tries: 1 });
resolver.setServers([`127.0.0.1:${server.port}`]);
afterAll(() => [server, upstream].forEach((each) => each.close()));

const resolve = (name, type = "A") => resolver.resolve(`${name}.svc.cluster.local`, type).catch(({ code }) => code);

test.each([
  ["front.web", "A", ["10.96.0.9"]],
  ["FRONT.Web", "A", ["10.96.0.9"]],
  ["front.web", "AAAA", "ENODATA"],
  ["front.other", "A", "ENOTFOUND"],
  ["db.web", "A", ["10.1.0.1", "10.1.0.2"]],
  ["db-1.db.web", "A", ["10.1.0.2"]],
  ["db-2.db.web", "A", "ENOTFOUND"],
  ["outside.web", "A", ["192.0.2.1"]],
  ["loop.web", "A", "ESERVFAIL"],
  ["_sql._tcp.front.web", "SRV", [{ name: "front.web.svc.cluster.local", port: 5432 }]],
  ["_sql._tcp.db.web", "SRV", [0, 1].map((index) => ({ name: `db-${index}.db.web.svc.cluster.local`, port: 5433 }))],
])("%s %s gives %j", async (name, type, want) => {
  expect({ got: await resolve(name, type) }).toMatchObject({ got: want });
});

test("an answer too long for UDP comes over TCP", async () => {
  expect(await resolve("many.web")).toHaveLength(100);
});

test("only names outside the cluster go to the spoke's name server", async () => {
  expect(await resolver.resolve4("www.example.test")).toEqual(["192.0.2.1"]);
  await resolve("vc-other-server.vc-other");
  await expect(resolver.resolvePtr("1.0.96.10.in-addr.arpa")).rejects.toMatchObject({ code: "ENOTFOUND" });
  expect(asked.filter((name) => !name.endsWith("example.test"))).toEqual([]);
});

test("a message that is no question is ignored", async () => {
  await new Promise((sent) => upstream.send("nonsense", server.port, "127.0.0.1", sent));
  expect(await resolve("front.web")).toEqual(["10.96.0.9"]);
});
