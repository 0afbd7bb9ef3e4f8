"""The pages as headless Chromium lays them out and prints them."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import escape, unescape
from pathlib import Path

import numpy as np
import pytest

import hopfield_vlsi as hv

pytestmark = pytest.mark.ngspice

CIRCUITS = Path(__file__).parents[2] / "circuits"
MARKUP = '</title><b id="mine">R&D</b> {{ 7*7 }} $x^$ 記憶 ' + "long" * 40
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
MEASURE = """<script>onload = () => document.body.textContent = JSON.stringify(Array.from(frames, frame => {
  const page = frame.document, root = page.documentElement, images = [...page.images];
  return {
    name: page.querySelector("h1").textContent,
    active: page.querySelectorAll("#mine, script, link, a, iframe").length,
    requests: frame.performance.getEntriesByType("resource").length,
    images: images.length,
    broken: images.filter(image => !image.naturalWidth).length,
    overflow: root.scrollWidth - root.clientWidth,
    headline: page.querySelector(".headline").getBoundingClientRect().bottom,
    tone: frame.getComputedStyle(page.querySelector(".headline")).borderLeftColor,
    outside: frame.getComputedStyle(page.body.appendChild(page.createElement("h2"))).borderBottomStyle,
  };
}))</script>"""


def chromium(folder, page, option):
    program = shutil.which("chromium")
    assert program, "these tests need chromium on PATH"
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    line = [program, *FLAGS.split(), *as_root, f"--user-data-dir={folder / 'profile'}", option, page.as_uri()]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def verification():
    return hv.verify(replace(hv.load(CIRCUITS / "integrated_memory.toml"), name=MARKUP))


@pytest.fixture(scope="module")
def page(verification, folder):
    return hv.write_report(verification, folder / "verification.html")


@pytest.fixture(scope="module")
def seen(verification, page, folder):
    cities = hv.TSP(np.random.default_rng(0).random((4, 2)), names=["<b>", "a\x01&", "$x^$", "東京"])
    tours = hv.solve(hv.Design(cities, name=MARKUP), "ode")
    views = {
        "page": (page.read_text(encoding="utf-8"), 1000),
        "phone": (page.read_text(encoding="utf-8"), 400),
        "tours": (hv.write_report(tours, folder / "tours.html").read_text(encoding="utf-8"), 1000),
        "notebook": (verification._repr_html_(), 800),
    }
    frames = (f'<iframe width={width} srcdoc="{escape(html)}"></iframe>' for html, width in views.values())
    harness = folder / "harness.html"
    harness.write_text(f'<meta charset="utf-8">{MEASURE}{"".join(frames)}', encoding="utf-8")
    body = re.search("(?s)<body>(.*)</body>", chromium(folder, harness, "--dump-dom"))[1]
    return dict(zip(views, json.loads(unescape(body)), strict=True))


@pytest.mark.parametrize(("view", "images"), [("page", 5), ("phone", 5), ("tours", 3), ("notebook", 1)])
def test_it_shows_offline_within_its_width_and_users_text_stays_text(seen, view, images):
    expected = {"name": MARKUP, "active": 0, "requests": 0, "images": images, "broken": 0, "overflow": 0}
    assert expected.items() <= seen[view].items()


def test_the_verdict_is_on_the_first_screen_in_its_colour(seen):
    assert seen["page"]["headline"] < 400
    assert seen["page"]["tone"] == "rgb(26, 127, 55)"


def test_the_styles_leave_the_rest_of_a_notebook_alone(seen):
    assert seen["notebook"]["outside"] == "none"


def test_it_prints_on_a_few_sheets(page, folder):
    chromium(folder, page, f"--print-to-pdf={folder / 'page.pdf'}")
    assert 2 <= len(re.findall(rb"/Type /Page\b", (folder / "page.pdf").read_bytes())) <= 5
