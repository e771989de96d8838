"""Working the dashboard as a person would, and reading back what it shows."""

from pathlib import Path

from playwright.sync_api import expect

from tests.live import wait_for

PLOT = "document.querySelector('#map .js-plotly-plot')"


def opened(page, url):
    page.goto(url)
    expect(page.locator("#map .legend")).to_be_visible()
    expect(page.locator("#records .record-link").first).not_to_be_empty()
    return page


def choose(page, control, option):
    page.locator(f"#{control}").select_option(label=option)


def traces(page):
    """The map's traces that hold records."""
    return page.evaluate(
        f"""({PLOT}?._fullData ?? []).filter(t => t.customdata && t.visible === true).map(t => ({{
            name: t.name, type: t.type, opacity: t.opacity, symbol: t.marker.symbol,
            rows: [...t.customdata], x: [...t.x]}}))"""
    )


def eventually(read, expected):
    try:
        wait_for(lambda: read() == expected, 15)
    except AssertionError:
        assert read() == expected


def lit_rows(page):
    return sorted(row for trace in traces(page) if trace["opacity"] == 1 and trace["name"] for row in trace["rows"])


def ringed_rows(page):
    return [row for trace in traces(page) if trace["symbol"] == "circle-open" for row in trace["rows"]]


def pixel(page, x, y):
    page.locator("#map").scroll_into_view_if_needed()
    return page.evaluate(
        f"""([x, y]) => {{
            const {{xaxis, yaxis}} = {PLOT}._fullLayout, box = {PLOT}.getBoundingClientRect();
            const within = (axis, value) => axis._offset + Math.min(Math.max(axis.d2p(value), 1), axis._length - 1);
            return [box.x + within(xaxis, x), box.y + within(yaxis, y)];
        }}""",
        [x, y],
    )


def drag(page, *corners):
    first, *rest = [pixel(page, *corner) for corner in corners]
    page.mouse.move(*first)
    page.mouse.down()
    for corner in rest:
        page.mouse.move(*corner, steps=2)
    page.mouse.up()


def lasso(page, left, right):
    """Around everything between two values of the horizontal axis."""
    drag(page, (left, 99), (right, 99), (right, -99), (left, -99))


def listed_ids(page):
    return [text for text in page.locator("#records .record-link").all_inner_texts() if text]


def downloaded(page, control):
    with page.expect_download() as started:
        control.click()
    return Path(started.value.path()).read_bytes()
