// Plain JavaScript, because the benchmark and jest's config use it too.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));

export const browserPath = [
  process.env.CHROME_BIN,
  ...onPath,
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
].find((path) => path && existsSync(path));

export const NO_BROWSER = "No Chromium or Chrome was found. Install one, or set CHROME_BIN.";

export async function launchBrowser() {
  if (!browserPath) throw new Error(NO_BROWSER);
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: browserPath, args: ["--disable-gpu", "--disable-quic"] });
}
