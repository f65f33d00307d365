"""A round from above, as an SVG drawing: a PNG among the bursts would be culled with them."""

from collections.abc import Iterable

import numpy as np
from lxml import etree
from lxml.builder import ElementMaker

from bridge.robot.simulation.course import BODY_RADIUS
from bridge.robot.simulation.round import Round

_SVG = "http://www.w3.org/2000/svg"
_SIDE = 900
_COLOURS = {
    "tape": "#d9b92e",
    "route": "#f2f2f2",
    "people": "#8c93a0",
    "walker": "#5aa9f0",
    "stop": "#f0604d",
    "burst": "#52c77e",
}


def chart(lap: Round, title: str) -> bytes:
    course, make = lap.course, ElementMaker(namespace=_SVG, nsmap={None: _SVG})
    known = np.vstack([course.tape, lap.route, [one.place for one in course.people], course.walker_end])
    middle, scale = (known.max(0) + known.min(0)) / 2, 0.76 * _SIDE / np.ptp(known, axis=0).max()
    svg = make.svg(viewBox=f"0 0 {_SIDE} {_SIDE}", style="font: 18px sans-serif")

    def add(tag: str, *words: str, **values: object) -> None:
        svg.append(make(tag, *words, {name.replace("_", "-"): str(value) for name, value in values.items()}))

    def at(places: object) -> np.ndarray:
        return ((np.asarray(places) - middle) * (scale, -scale) + _SIDE / 2).round(1)

    def line(points: Iterable, kind: str, width: int) -> None:
        joined = " ".join(f"{x},{y}" for x, y in points)
        add("polyline", points=joined, fill="none", stroke=_COLOURS[kind], stroke_width=width, stroke_linejoin="round")

    def dot(point: Iterable, kind: str, radius: float) -> None:
        x, y = point
        add("circle", cx=x, cy=y, r=radius, fill=_COLOURS[kind])

    def label(point: Iterable, words: str, colour: str = _COLOURS["route"], anchor: str = "start") -> None:
        x, y = point
        add("text", words, x=x, y=y + 6, fill=colour, text_anchor=anchor)

    add("rect", width=_SIDE, height=_SIDE, fill="#17181b")
    line(at([*course.tape, course.tape[0]]), "tape", 8)
    line(at(lap.route), "route", 2)
    line(at([course.walker.place, course.walker_end]), "walker", 2)
    for person in course.people:
        dot(at(person.place), "walker" if person is course.walker else "people", round(BODY_RADIUS * scale))
    for number, burst in lap.bursts.items():
        for group in burst.groups:
            line(at([burst.place, np.mean([one.place for one in course.groups[group]], axis=0)]), "burst", 1)
        dot(at(burst.place), "burst", 15)
        label(at(burst.place), str(number), "black", "middle")
    for place in lap.stops:
        dot(at(place), "stop", 10)
    dot(at(lap.route[0]), "route", 7)
    label(at(lap.route[0] * 1.04), "start")
    label((30, 36), title)
    foot = _SIDE - 35
    for number, (kind, colour) in enumerate(_COLOURS.items()):
        dot((38 + 105 * number, foot), kind, 8)
        label((53 + 105 * number, foot), kind, colour)
    line([(_SIDE - 30 - scale, foot), (_SIDE - 30, foot)], "route", 2)
    label((_SIDE - 40 - scale, foot), "1 m", anchor="end")
    return etree.tostring(svg)
