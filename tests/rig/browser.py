"""Chromium, offline. Any error, refused load or request for another address fails the test."""

import json
import runpy
import subprocess

import pytest

from support import ROOT

TOOLS = runpy.run_path(str(ROOT / "scripts" / "install_viz_tools.py"))
needs_browser = pytest.mark.skipif(
    bool(TOOLS["missing"]()),
    reason=f"missing {', '.join(TOOLS['missing']())}; run scripts/install_viz_tools.py",
)
DRIVER = """
(async () => {
  const input = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const browser = await require("playwright-core").chromium.launch({
    executablePath: input.chromium, args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await browser.newPage({ offline: true, ...input.device });
  const out = { problems: [] };
  const texts = (selector) => page.locator(selector).allTextContents();
  const focus = () => page.locator(":focus").textContent();
  page.setDefaultTimeout(60000);
  page.on("pageerror", (error) => out.problems.push(String(error)));
  page.on("console", (line) => line.type() === "error" && out.problems.push(line.text()));
  page.on("request", (sent) => {
    if (!sent.url().startsWith(input.url)) out.problems.push(sent.url());
  });
  try {
    await page.goto(input.url);
    STEPS
  } finally {
    await browser.close();
  }
  console.log(JSON.stringify(out));
})();
"""


def in_browser(url, steps, **values):
    done = subprocess.run(
        ["node", "-e", DRIVER.replace("STEPS", steps)],
        cwd=TOOLS["FOLDER"],
        input=json.dumps({"url": url, "chromium": TOOLS["chromium"](), **values}),
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert done.returncode == 0, done.stderr
    out = json.loads(done.stdout)
    assert out.pop("problems") == []
    return out
