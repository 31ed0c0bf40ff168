"""Diagrams drawn by code that the detector's generator has no part in."""

import cmath
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support import encoded
from umlatlas.imaging.svg.fonts import FONT_FILES

SCALE = 3
HEADS = {
    "triangle": ([0, -14 + 7j, -14 - 7j], "white"),
    "diamond": ([0, -10 + 5j, -20, -10 - 5j], "white"),
    "filled diamond": ([0, -10 + 5j, -20, -10 - 5j], "black"),
    "solid": ([0, -12 + 6j, -12 - 6j], "black"),
    "open": ([-11 + 5j, 0, -11 - 5j], None),
    "bar": ([-11 + 7j, -11 - 7j], None),
}


class Sheet:
    def __init__(self, width, height):
        self.image = Image.new("RGB", (SCALE * width, SCALE * height), "white")
        self.pen, self.font = ImageDraw.Draw(self.image), ImageFont.truetype(FONT_FILES[False], 13 * SCALE)

    def png(self):
        return encoded(self.image.reduce(SCALE))

    def text(self, at, text, anchor="mm"):
        self.pen.text(pixels([at])[0], text, "black", self.font, anchor)

    def shape(self, points, fill="white"):
        self.pen.polygon(pixels(points), fill, "black", SCALE)

    def stroke(self, points, dashed=False):
        for start, end in pairwise(points):
            steps = np.linspace(start, end, 2 * int(abs(end - start) / 10) + 2 if dashed else 2)
            for dash in steps.reshape(-1, 2):
                self.pen.line(pixels(dash), "black", SCALE)

    def line(self, *points, head=None, dashed=False):
        self.stroke(points, dashed)
        if head:
            outline, fill = HEADS[head]
            outline = [points[-1] + point * way(*points[-2:]) for point in outline]
            self.shape(outline, fill) if fill else self.stroke(outline)

    def dependency(self, start, end):
        self.stroke([start, end])
        bow = [-5 - 7j, *(cmath.rect(7, turn) for turn in np.linspace(-1.57, 1.57, 9)), -5 + 7j]
        self.shape([(start + end) / 2 + point * way(start, end) for point in bow])

    def box(self, corner, name, *members):
        bottom = 28 + 18 * len(members) + 10
        self.shape([corner + point for point in (0, 130, 130 + bottom * 1j, bottom * 1j)])
        self.stroke([corner + 28j, corner + 130 + 28j])
        self.text(corner + 65 + 14j, name)
        for row, member in enumerate(members):
            self.text(corner + 6 + (42 + 18 * row) * 1j, member, "lm")

    def node(self, centre, kind, name):
        corners = {
            "task": [-58, -44 - 19j, 44 - 19j, 58, 44 + 19j, -44 + 19j],
            "resource": [-48 - 18j, 48 - 18j, 48 + 18j, -48 + 18j],
            "actor": [cmath.rect(38, turn) for turn in np.linspace(0, 6.28, 60)],
            "goal": [cmath.rect(19, turn) + 38 * np.sign(np.cos(turn)) for turn in np.linspace(0, 6.28, 60)],
        }[kind]
        self.shape([centre + corner for corner in corners], "#cdfecd")
        self.text(centre, name)


def pixels(points):
    return [(SCALE * point.real, SCALE * point.imag) for point in map(complex, points)]


def way(start, end):
    return (end - start) / abs(end - start)


def zoo():
    """A shared trunk, a crossing and both dashed relations."""
    sheet = Sheet(720, 470)
    sheet.box(205 + 20j, "Animal", "- name : String")
    for left, name in ((30, "Horse"), (205, "Parrot"), (380, "Shark")):
        sheet.box(left + 160j, name, "+ feed() : void")
        sheet.line(left + 65 + 160j, left + 65 + 125j, 270 + 125j, 270 + 76j, head="triangle")
    sheet.box(30 + 380j, "Aquarium", "- litres : int")
    sheet.box(380 + 380j, "Stable", "- stalls : int")
    sheet.box(560 + 20j, "Keeper", "+ clean()")
    sheet.line(420 + 216j, 120 + 380j, head="filled diamond")
    sheet.line(120 + 216j, 420 + 380j, head="diamond")
    sheet.line(560 + 48j, 335 + 48j, head="open", dashed=True)
    sheet.line(510 + 408j, 625 + 408j, 625 + 76j, head="triangle", dashed=True)
    return sheet.png()


def ticket_office():
    """In iStar. One refinement points downwards, so that height cannot tell the direction."""
    sheet = Sheet(800, 430)
    ring = [240 + 225j + complex(200 * np.cos(turn), 190 * np.sin(turn)) for turn in np.linspace(0, 6.28, 161)]
    for at in range(0, 160, 2):
        sheet.stroke(ring[at : at + 2])
    sheet.node(95 + 90j, "actor", "Traveller")
    sheet.node(245 + 120j, "task", "Plan trip")
    sheet.node(165 + 230j, "task", "Pack bags")
    sheet.node(325 + 230j, "task", "Buy ticket")
    sheet.node(245 + 345j, "goal", "Seat booked")
    sheet.node(545 + 230j, "resource", "Ticket")
    sheet.node(730 + 230j, "actor", "Airline")
    sheet.line(175 + 211j, 230 + 139j, head="bar")
    sheet.line(315 + 211j, 260 + 139j, head="bar")
    sheet.line(315 + 249j, 260 + 326j, head="solid")
    sheet.dependency(383 + 230j, 497 + 230j)
    sheet.dependency(593 + 230j, 692 + 230j)
    return sheet.png()


def photographed(image):
    """On ruled paper, askew, in uneven light."""
    page = Image.new("L", (image.width + 120, image.height + 120), 255)
    page.paste(image.convert("L"), (60, 60))
    paper = np.asarray(page, float)
    paper[::22] = np.minimum(paper[::22], 205)
    paper = Image.fromarray(paper.astype(np.uint8)).resize((2 * page.width, 2 * page.height), Image.Resampling.BICUBIC)
    paper = np.asarray(paper.rotate(4, Image.Resampling.BICUBIC, fillcolor=255), float)
    lit = 20 + paper * np.linspace(0.45, 0.8, paper.shape[1]) + np.random.default_rng(0).normal(0, 3, paper.shape)
    return encoded(Image.fromarray(lit.clip(0, 255).astype(np.uint8)), "JPEG", quality=80)
