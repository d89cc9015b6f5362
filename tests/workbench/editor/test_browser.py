"""The editor in Chromium, with axe-core as the accessibility checker."""

import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from calibration.imports.pins import read_pinning
from device.site.model import Place
from device.site.store import load_site
from tests.edited_sites import MARKUP, add_frames
from workbench.editor.app import editor_server

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        yield browser.new_page(viewport={"width": 1000, "height": 700})
        browser.close()


@pytest.fixture
def page(tab, folder):
    """Afterwards: it asked for nothing but its own address, and no script failed or was blocked."""
    add_frames(folder)
    server, address = editor_server(folder)
    threading.Thread(target=server.serve_forever, args=[0.02]).start()
    asked, errors = [], []
    listeners = {
        "request": lambda request: asked.append(request.url),
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: errors.extend([message.text] * ("Content Security" in message.text)),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    try:
        assert tab.request.get(f"http://127.0.0.1:{server.port}/floors/0").status == 404
        tab.goto(address)
        yield tab
    finally:
        server.shutdown()
        for event, listener in listeners.items():
            tab.remove_listener(event, listener)
    assert ([url for url in asked if not url.startswith((address, "data:"))], errors) == ([], [])


def tab_to(page, target):
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"the Tab key does not reach {target}")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name))
    with page.expect_navigation():
        page.keyboard.press("Enter")


def assert_accessible(page):
    result = Axe().run(page)
    assert result.violations_count == 0, result.generate_report()


def test_a_place_is_added_and_a_route_heard_by_keyboard_alone(page, folder):
    press(page, "link", "Add a place")
    tab_to(page, page.get_by_label("Name, as it is spoken"))
    page.keyboard.insert_text(MARKUP)
    tab_to(page, page.get_by_role("application", name="Plan of ground"))
    for key in ("Shift+ArrowDown", "Shift+ArrowDown", "ArrowLeft", "+", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Picked point 1 at 5.9, 1.2. Walkable")
    assert_accessible(page)
    press(page, "button", "Save")
    expect(page.locator(":focus")).to_have_text(f"Saved {MARKUP}.")
    assert load_site(folder).places[-1] == Place(MARKUP, "ground", 5.9, 1.2)
    assert_accessible(page)
    page.get_by_role("link", name="Preview a route").press("Enter")
    page.get_by_role("combobox", name="To").press("Home")
    press(page, "button", "Preview")
    expect(page.get_by_role("cell", name=f"Going to {MARKUP}")).to_be_visible()
    assert page.locator("img").count() == 0
    assert_accessible(page)


def test_clicks_land_where_they_point(page, folder):
    def click_at(x_share, y_share):
        box = page.locator(".window svg").bounding_box()
        page.locator(".window svg").click(position={"x": x_share * box["width"], "y": y_share * box["height"]})

    page.get_by_role("link", name="Add a room").click()
    page.get_by_label("Name, as it is spoken").fill("store")
    corners = [(0, 2.4), (5, 2.4), (9, 1), (5, 6.4)]
    for x_m, y_m in corners:
        click_at((x_m + 0.5) / 13, (7 - y_m) / 7.5)
        if x_m == 9:
            page.get_by_role("button", name="Remove the last point").click()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Frames and pins").click()
    assert load_site(folder).rooms[0].corners_m == tuple(pytest.approx(corners[n], abs=0.05) for n in (0, 1, 3))
    page.get_by_role("link", name="Pin walk.mp4@1.000").click()
    page.get_by_role("button", name="Zoom in").click()
    click_at(0.5, 0.25)
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Unpin walk.mp4@1.000")).to_be_visible()
    assert [(pin.column, pin.row) for pin in read_pinning(folder).pins] == [(120, 35)]
    assert_accessible(page)
