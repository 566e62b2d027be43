import { expect, test } from "@jest/globals";
import { createAuthority } from "@spokewise/kube/certificates";
import { certificatesOnly, pinnedCertificates, pinsOf, readPins } from "./ca-pin.js";

const [real, other] = await Promise.all([1, 2].map(() => createAuthority({ commonName: "ca", lifetimeSeconds: 60 })));
const refusal = (code) => expect.objectContaining({ code });

test("of a bundle, only the pinned certificates are trusted", () => {
  expect(pinnedCertificates(other.certPem + real.certPem, pinsOf(real.certPem))).toBe(real.certPem);
  expect(() => pinnedCertificates(other.certPem, pinsOf(real.certPem))).toThrow(refusal("CA_PIN_MISMATCH"));
});

test("a file's key and line endings are left behind", () => {
  expect(certificatesOnly((real.keyPem + real.certPem).replaceAll("\n", "\r\n"))).toBe(real.certPem);
});

test.each(["", real.keyPem, real.certPem.replace(/\n.{40}/, "\n")])("text %# is no CA", (text) => {
  expect(() => pinsOf(text)).toThrow(refusal("CERTIFICATE_INVALID"));
});

test("a pin may be in capitals, but must be whole", () => {
  const [pin] = pinsOf(real.certPem);
  expect(readPins([pin.toUpperCase()])).toEqual([pin]);
  for (const text of ["", pin.slice(7), pin.slice(0, -1)])
    expect(() => readPins([text])).toThrow(refusal("CA_PIN_INVALID"));
});
