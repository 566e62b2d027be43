import "reflect-metadata";
import { createPrivateKey, webcrypto } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { connect, createServer } from "node:tls";
import { expect, test } from "@jest/globals";
import * as x509 from "@peculiar/x509";
import { createAuthority, issueCertificate } from "@spokewise/kube/certificates";
import { clientAuthorities } from "./trust.js";

const lifetimeSeconds = 600;
const root = await createAuthority({ commonName: "root", lifetimeSeconds });

async function intermediate(commonName) {
  const own = await createAuthority({ commonName, lifetimeSeconds });
  const { subject, publicKey, extensions } = new x509.X509Certificate(own.certPem);
  const pkcs8 = createPrivateKey(root.keyPem).export({ type: "pkcs8", format: "der" });
  const signingKey = await webcrypto.subtle.importKey("pkcs8", pkcs8, { name: "ECDSA", namedCurve: "P-256" }, false, [
    "sign",
  ]);
  const issuer = new x509.X509Certificate(root.certPem).subjectName;
  const name = new x509.Name([{ CN: [{ utf8String: subject.slice("CN=".length) }] }]);
  const signed = await x509.X509CertificateGenerator.create({
    subject: name,
    issuer,
    publicKey,
    signingKey,
    extensions,
  });
  return { ...own, certPem: `${signed.toString("pem")}\n` };
}
const [hubs, sibling] = await Promise.all(["hub", "sibling"].map(intermediate));

test.each([
  { rule: "a root's own certificate is accepted", bundle: root.certPem, signer: root, want: true },
  { rule: "an intermediate CA is enough", bundle: hubs.certPem, signer: hubs, want: true },
  {
    rule: "each CA of a bundle counts",
    bundle: `${sibling.certPem}# next\r\n${hubs.certPem}`,
    signer: hubs,
    want: true,
  },
  { rule: "another CA under the same root does not", bundle: hubs.certPem, signer: sibling, want: false },
  { rule: "a server's certificate is no client's", bundle: hubs.certPem, signer: hubs, usage: "server", want: false },
  { rule: "a hub with no client CA accepts none", bundle: undefined, signer: root, want: false },
])("$rule", async ({ bundle, signer, usage = "client", want }) => {
  const serving = await issueCertificate(root, {
    commonName: "server",
    ipAddresses: ["127.0.0.1"],
    usages: ["server"],
    lifetimeSeconds,
  });
  const caller = await issueCertificate(signer, { commonName: "alice", usages: [usage], lifetimeSeconds });
  const server = createServer({ requestCert: true, rejectUnauthorized: false }, (socket) =>
    socket.end(String(socket.authorized)),
  );
  server.setSecureContext({ cert: serving.certPem, key: serving.keyPem, ca: clientAuthorities(bundle) });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const tls = { ca: root.certPem, cert: caller.certPem + signer.certPem, key: caller.keyPem };
  expect(await text(connect(server.address().port, "127.0.0.1", tls)).finally(() => server.close())).toBe(String(want));
});
