"""Makes docs/report.png: the top of the report that examples/ladder.sh ends with.

Needs the `test` extra, and Chromium on PATH. Usage: python tools/screenshot.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PROJECT = Path(__file__).resolve().parents[1]
PICTURE = PROJECT / "docs" / "report.png"
MAX_BYTES = 200_000
WIDTH, MARGIN = 1080, 24


def main() -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        sys.exit("Chromium is not on PATH. Install it.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        told_where = os.environ | {"KB_EXAMPLE_REPORT": str(report)}
        subprocess.run(["bash", PROJECT / "examples" / "ladder.sh"], env=told_where, check=True)
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.25, offline=True)
        page.goto(report.as_uri())
        bottom = page.locator("#ladder").evaluate("ladder => ladder.getBoundingClientRect().bottom")
        picture = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN})
    if len(picture) > MAX_BYTES:
        sys.exit(f"The picture has {len(picture):,} bytes, over the limit of {MAX_BYTES:,}. Lower its scale.")
    PICTURE.write_bytes(picture)
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
