"""The dashboard: its charts' places, its filters and MLCommons' notice."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pillars.base.citation import DERIVED_NOTE, FULL_NOTICE
from pillars.exports.superset.charts import Chart, declared_chart
from pillars.exports.superset.identity import stable_uuid

_FULL_WIDTH = 12
_NOTICE_HEIGHT = 13


class _Node(NamedTuple):
    type: str
    id: str
    children: list["_Node"]
    meta: dict[str, Any]


@cache
def _declared() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def charts() -> dict[str, Chart]:
    return {key: declared_chart(key, settings) for key, settings in _declared()["charts"].items()}


def dashboard_config() -> dict[str, Any]:
    # The import replaces these numbers with its own, which it finds by each chart's UUID.
    numbers = {key: number for number, key in enumerate(charts(), start=1)}
    return {
        "uuid": stable_uuid("dashboard", "pillars"),
        "dashboard_title": _declared()["title"],
        "slug": "pillars",
        "published": True,
        # Only the last column of a table, which holds the caveats, may wrap.
        "css": ".dashboard-chart td:not(:last-child) { white-space: nowrap; }",
        "position": _position(numbers),
        "metadata": {
            "native_filter_configuration": [
                _filter(column, numbers, **settings) for column, settings in _declared()["filters"].items()
            ],
            # A click on a bar would otherwise narrow the other charts unnoticed.
            "cross_filters_enabled": False,
            "filter_bar_orientation": "HORIZONTAL",
        },
    }


def _position(numbers: dict[str, int]) -> dict[str, Any]:
    rows = [
        [_text("introduction", f"{_declared()['introduction']}\n\n{DERIVED_NOTE}", _FULL_WIDTH, _NOTICE_HEIGHT)],
        *(
            [
                _captioned(charts()[key], numbers[key], width, row["height"], row["caption_height"])
                for key, width in row["widths"].items()
            ]
            for row in _declared()["rows"]
        ),
        [_text("notice", FULL_NOTICE, _FULL_WIDTH, _NOTICE_HEIGHT)],
    ]
    row_nodes = [
        _Node("ROW", f"ROW-{i}", cells, {"background": "BACKGROUND_TRANSPARENT"}) for i, cells in enumerate(rows)
    ]
    root = _Node("ROOT", "ROOT_ID", [_Node("GRID", "GRID_ID", row_nodes, {})], {})
    return {"DASHBOARD_VERSION_KEY": "v2", **{entry["id"]: entry for entry in _flattened(root, [])}}


def _flattened(node: _Node, parents: list[str]) -> Iterator[dict[str, Any]]:
    yield node._asdict() | {"children": [child.id for child in node.children], "parents": parents}
    for child in node.children:
        yield from _flattened(child, [*parents, node.id])


def _text(name: str, text: str, width: int, height: int) -> _Node:
    return _Node("MARKDOWN", f"MARKDOWN-{name}", [], {"code": text, "width": width, "height": height})


def _captioned(chart: Chart, number: int, width: int, height: int, caption_height: int) -> _Node:
    """Superset 6.1 shows no chart's own description on a dashboard, so a text under the chart repeats it."""
    place = {"uuid": chart.uuid, "chartId": number, "sliceName": chart.marked_title, "width": width, "height": height}
    parts = [
        _Node("CHART", f"CHART-{chart.key}", [], place),
        _text(chart.key, chart.description, width, caption_height),
    ]
    return _Node("COLUMN", f"COLUMN-{chart.key}", parts, {"width": width, "background": "BACKGROUND_WHITE"})


def _filter(
    column: str, numbers: dict[str, int], name: str, dataset: str, default: str | int, narrowed_by: Sequence[str] = ()
) -> dict[str, Any]:
    untouched = [numbers[key] for key, chart in charts().items() if column not in chart.filters]
    return {
        "id": f"NATIVE_FILTER-{column}",
        "type": "NATIVE_FILTER",
        "filterType": "filter_select",
        "name": name,
        "targets": [{"datasetUuid": stable_uuid("dataset", dataset), "column": {"name": column}}],
        "controlValues": {"multiSelect": False, "enableEmptyFilter": True, "sortAscending": True},
        "defaultDataMask": {
            "extraFormData": {"filters": [{"col": column, "op": "IN", "val": [default]}]},
            "filterState": {"value": [default], "label": str(default)},
        },
        "cascadeParentIds": [f"NATIVE_FILTER-{parent}" for parent in narrowed_by],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": untouched},
    }
