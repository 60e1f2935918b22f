// Starting the system's Chromium, for the tests and the benchmark.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** CHROMIUM can name another build. */
export function launchChromium() {
  const found = () => execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? found() });
}
