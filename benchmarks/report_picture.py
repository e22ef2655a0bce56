"""Remake docs/report.png from the report on the demo's synthetic table. Needs Chromium.

python benchmarks/report_picture.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
# The opening of the page and its first group, beside its first two plots.
LAYOUT = """<style>
body { max-width: none; padding: 1.5rem 2rem; }
main { columns: 2; column-gap: 3rem; column-fill: auto; height: 1450px; }
.card ~ .card, footer { display: none; }
.card + h2 { break-before: column; margin-top: 0; }
figure.wide ~ * { display: none; }
</style>"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "agrupa", "demo", "--out", folder], check=True)
        page, shot = Path(folder, "report.html"), Path(folder, "shot.png")
        page.write_text(page.read_text("utf-8").replace("</head>", LAYOUT + "</head>"), "utf-8")
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
        flags += ["--window-size=1640,1440", f"--screenshot={shot}", f"--user-data-dir={folder}/profile"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        subprocess.run(["chromium", *flags, page.as_uri()], check=True, capture_output=True)
        Image.open(shot).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT, kmeans=1).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
