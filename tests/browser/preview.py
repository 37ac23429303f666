"""The preview's page, in a real browser. It runs in an empty folder, with gridloom on the PATH."""
import decimal
import pathlib
import subprocess
import unittest

from page import open_browser, preview, wait_for
from PIL import Image

HERE = pathlib.Path.cwd()
JULIA = """size: [320, 200]
stages:
  - {type: julia, c: -0.8+0.156i, span: 3.2, iterations: 200, value: smooth}
  - {type: colorize, palette: ember}
  - {type: save, path: a.png}
"""
MANDELBROT = JULIA.replace("julia, c: -0.8+0.156i", "mandelbrot")
SPINS = """size: 96
frames: 12
stages:
  - {type: random}
  - {type: ising, temperature: 1.8, steps: 5}
  - {type: colorize}
  - {type: save, path: "{frame}.png"}
  - {type: measure, path: m.csv}
"""
FORMULA = JULIA.replace("julia, c: -0.8+0.156i", "formula, params: {k: 0.3+0.5i}, start: z = pixel, step: z = z^3 + k")
FORMULA = FORMULA.replace("value: smooth", "until: abs(z) > 9")
HEAT = """size: 48
frames: 100000
stages:
  - {type: simulate, params: {rate: 0.1}, fields: {u: random()}, update: u = u + rate*laplacian(u) + 0.1*normal()}
  - {type: colorize, range: [-2, 3]}
  - {type: save, path: a.png, every: last}
"""
decimal.getcontext().prec = 200


def write(text, name="it's <b>.yaml"):
    (HERE / name).write_text(text)
    return name


def run(command):
    subprocess.run(command, shell=True, check=True)


def parts(text):
    split = max(text.rfind("+"), text.rfind("-"))
    return decimal.Decimal(text[:split]), decimal.Decimal(text[split:-1])


class Preview(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser(HERE)
        cls.addClassCleanup(cls.browser.quit)

    def expect_shown(self, page, path):
        self.assertEqual(page.picture().tobytes(), Image.open(path).convert("RGB").tobytes(), path)

    def expect_exports(self, page, picture="a.png"):
        run(f"rm -rf *-preview.yaml outputs; {page.copied()} {page.scale()}")
        self.expect_shown(page, next(HERE.glob(f"outputs/*/{picture}")))
        page["download"].click()
        wait_for(lambda: list(HERE.glob("*-preview.yaml")), "the download")
        run(f"gridloom run ./*-preview.yaml {page.scale()} --out downloaded --force --quiet")
        self.expect_shown(page, HERE / "downloaded" / picture)
        return next(HERE.glob("*-preview.yaml")).read_text()

    def point_under_wheel(self, page):
        """Returns the point under the wheel, and the width of a pixel. The view must not be rotated."""
        box = self.browser.execute_script("return arguments[0].getBoundingClientRect()", page["screen"])
        pointer = self.browser.execute_script("return window.pointer")
        pitch = decimal.Decimal(page.value("mandelbrot.span")) / decimal.Decimal(box["width"])
        re, im = parts(page.value("mandelbrot.center"))
        return (re + pitch * decimal.Decimal(pointer[0] - box["x"] - box["width"] / 2),
                im + pitch * decimal.Decimal(pointer[1] - box["y"] - box["height"] / 2), pitch)

    def test_a_drag_moves_the_picture_with_the_pointer_however_it_is_turned(self):
        for view in ([], ["julia.rotate=70", "julia.flip=true", "julia.stretch=[2, 30]"]):
            with preview(self.browser, write(JULIA), "julia.iterations=12", *view) as page:
                before = page.picture()
                page.drag(80, -40)
                page.settle()
                width, height = before.size
                self.assertAlmostEqual(width, page["screen"].size["width"], delta=1)
                old = before.crop((0, 40, width - 80, height)).tobytes()
                new = page.picture().crop((80, 0, width, height - 40)).tobytes()
                self.assertLess(sum(abs(a - b) > 8 for a, b in zip(old, new, strict=True)), len(old) / 200)
                self.assertNotEqual(before.tobytes(), page.picture().tobytes())
                self.assertEqual(page["file"].text, "it's <b>.yaml")
                self.expect_exports(page)

    def test_raw_pixels_are_the_same(self):
        with preview(self.browser, write(JULIA)) as page:
            self.browser.execute_script("isLinkFast = true")
            page.enter("julia.rotate", "10")
            page.settle()
            self.assertIn("frame.raw", self.browser.execute_script(
                "return performance.getEntriesByType('resource').map(entry => entry.name).join()"))
            self.expect_exports(page)

    def test_the_last_picture_does_not_show_through_a_clear_one(self):
        with preview(self.browser, write(MANDELBROT.replace("ember", "ember, inside: '#ff0000'"))) as page:
            self.assertEqual(page.picture().getpixel((250, 160)), (255, 0, 0))
            page.enter("colorize.inside", "transparent")
            page.settle()
            self.assertEqual(page.picture().getpixel((250, 160)), (0, 0, 0))

    def test_raw_pixels_may_arrive_in_any_pieces(self):
        pixels = bytes(i * 37 % 256 for i in range(3 * 7 * 5))
        with preview(self.browser, write(JULIA)) as page:
            for piece in (1, 2, 4, 13, 200):
                pixels = pixels[1:] + pixels[:1]
                self.browser.execute_async_script("""
                    const [bytes, piece, done] = arguments;
                    const body = new ReadableStream({pull: stream => bytes.length > 0
                        ? stream.enqueue(new Uint8Array(bytes.splice(0, piece))) : stream.close()});
                    readPicture(new Response(body)).then(fresh => done(drawPicture(fresh, [])));
                    """, list(b"P6\n7 5\n255\n" + pixels), piece)
                self.assertEqual(page.picture().tobytes(), pixels, piece)

    def test_the_wheel_keeps_the_point_under_it_and_every_digit(self):
        with preview(self.browser, write(MANDELBROT), "mandelbrot.center=0+1i", "mandelbrot.iterations=600") as page:
            self.browser.execute_script("onwheel = event => window.pointer = [event.clientX, event.clientY]")
            page["screen"].send_keys("+" * 80)
            page.settle()
            self.assertEqual(parts(page.value("mandelbrot.center")), (0, 1))
            self.assertGreater(len(page.picture().getcolors(1 << 24)), 100)
            points = []
            for doublings in (1, 5):
                page.wheel(doublings, 100, -60)
                page.settle()
                points.append(self.point_under_wheel(page))
            self.assertLess(float(page.value("mandelbrot.span")), 1e-25)
            for part in (0, 1):
                self.assertLess(abs(points[0][part] - points[1][part]), points[1][2])
            self.expect_exports(page)
            center = page.value("mandelbrot.center")
            page["screen"].send_keys("-" * 70)
            page.settle()
            page["screen"].send_keys("+" * 70)
            page.settle()
            self.assertEqual(page.value("mandelbrot.center"), center)
            self.assertGreater(len(center), 50)

    def test_controls_change_it_and_undo_goes_back(self):
        with preview(self.browser, write(JULIA)) as page:
            first = page.picture()
            page.enter("colorize.palette", '["#123", white, "#f80"]')
            page.settle()
            self.assertNotEqual(page.picture().tobytes(), first.tobytes())
            self.expect_exports(page)
            good = page.picture()
            page.enter("julia.iterations", "<img src=x>")
            page.settle("failed")
            self.assertIn("<img src=x>", page["message"].text)
            self.assertEqual(page.picture().tobytes(), good.tobytes())
            while page["undo"].is_enabled():
                page["undo"].click()
            page.settle()
            self.assertEqual(page.picture().tobytes(), first.tobytes())
            page.choose("port", "julia.distance")
            page.settle()
            self.assertNotEqual(page.picture().tobytes(), first.tobytes())
            self.expect_exports(page, "preview.png")

    def test_it_follows_the_file_as_that_is_broken_and_mended(self):
        with preview(self.browser, write(JULIA, "edited.yaml")) as page:
            page.enter("julia.span", "2")
            page.enter("colorize.palette", "dusk")
            page.settle()
            good = page.picture()
            write(JULIA.replace("palette", "palete"), "edited.yaml")
            wait_for(lambda: page.state() == "failed", "the mistake")
            self.assertRegex(page["message"].text, "edited.yaml:4:.*palete")
            self.assertEqual(page.picture().tobytes(), good.tobytes())
            write(JULIA.replace("ember", "ocean"), "edited.yaml")
            wait_for(lambda: page.state() == "ready", "the mended picture")
            run(f"gridloom run edited.yaml julia.span=2 {page.scale()} --out mended")
            self.expect_shown(page, "mended/a.png")

    def test_a_click_on_a_mandelbrot_set_chooses_c(self):
        both = JULIA.replace("stages:", "stages:\n  - {type: mandelbrot, center: -1, span: 0.1}")
        with preview(self.browser, write(both), "--quiet") as page:
            page.click("map", 0, 0)
            page.settle()
            for got, wanted in zip(parts(page.value("julia.c")), (-0.5, 0), strict=True):
                self.assertAlmostEqual(float(got), wanted, delta=0.03)
            page.choose("port", "mandelbrot.count")
            page.settle()
            page.click("screen", 0, 0)
            page.settle()
            for got, wanted in zip(parts(page.value("julia.c")), (-1, 0), strict=True):
                self.assertAlmostEqual(float(got), wanted, delta=0.001)

    def test_the_buttons_find_a_minibrot_and_its_iterations(self):
        with preview(self.browser, write(MANDELBROT), "mandelbrot.center=-1.74+0.01i", "mandelbrot.span=0.1") as page:
            page["minibrot"].click()
            page.settle()
            self.assertAlmostEqual(float(parts(page.value("mandelbrot.center"))[0]), -1.7548776662467, delta=1e-10)
            page.enter("mandelbrot.iterations", "2")
            page.settle()
            page["iterate"].click()
            page.settle()
            self.assertIn(int(page.value("mandelbrot.iterations")), [2 ** power for power in range(7, 14)])

    def test_frames_play_with_their_step_and_their_measure(self):
        with preview(self.browser, write(SPINS)) as page:
            page["play"].click()
            wait_for(lambda: page["step"].text == "Step 60" and page["play"].text == "Play", "the last frame")
            page.settle()
            self.expect_exports(page, "00011.png")
            names, *rows = (line.split(",") for line in (HERE / "downloaded/m.csv").read_text().split())
            self.assertEqual(page["reading"].text, rows[11][names.index("magnetization")])
            page["frame"].send_keys("\ue012" * 8)  # The left arrow.
            page.settle()
            self.assertEqual(page["step"].text, "Step 20")
            self.expect_shown(page, "downloaded/00003.png")

    def test_the_stated_comes_first_and_an_empty_control_shows_its_value(self):
        with preview(self.browser, write(JULIA)) as page:
            shown = [label.text for label in page["controls"].find_elements("css selector", "label") if label.text]
            self.assertEqual(shown[:7], ["c", "span", "iterations", "value", "palette", "period", "shift"])
            self.assertLess(len(shown), 12)
            for key, value in (("colorize.period", "9"), ("julia.size", "320x200"), ("julia.bailout", "256")):
                self.assertEqual((page.value(key), page[f"option-{key}"].get_property("placeholder")), ("", value))

    def test_stops_are_dragged_added_and_recoloured_and_a_swatch_replaces_them(self):
        config = JULIA.replace("ember}", "[black, white], stops: [0.2, 1], ends: hold}  # Mine.")
        with preview(self.browser, write(config)) as page:
            bar = page.beside("colorize.palette", ".bar")[0]
            page.pull(page.beside("colorize.palette", ".knobs button")[1], -bar.size["width"] // 5, 0)
            bar.click()
            self.browser.execute_script("arguments[0].value = '#ff0000'; arguments[0].oninput()",
                                        page.beside("colorize.palette", "[type=color]")[0])
            page.settle()
            self.assertRegex(self.expect_exports(page),
                             r"\['#000000', '#ff0000', '#ffffff'\], "
                             r"stops: \[0.2, 0.(5|49)\d*, 0.(8|79)\d*\], ends: hold}  # Mine")
            page.beside("colorize.palette", "summary")[0].click()
            page.beside("colorize.palette", "[value=lava]")[0].click()
            page.settle()
            self.assertIn("palette: lava, ends", self.expect_exports(page))

    def test_a_formula_marks_its_mistake_and_a_pad_moves_a_parameter(self):
        with preview(self.browser, write(FORMULA)) as page:
            page.enter("formula.step", "# \u00e9\nz = z^2 + kk")
            page.settle("failed")
            self.assertEqual([mark.get_property("textContent") for mark in page.beside("formula.step", "mark")], ["kk"])
            self.assertIn("`kk`", page.beside("formula.step", "p")[0].text)
            page.enter("formula.step", "z = z^2 + k")
            pad = page.beside("formula.params.k", ".pad")[0]
            page.pull(pad, -pad.size["width"] // 4, pad.size["height"] // 8)
            page.settle()
            self.assertEqual(page.beside("formula.step", "mark"), [])
            for got, wanted in zip(parts(page.value("formula.params.k")), (-0.5, 0.25), strict=True):
                self.assertAlmostEqual(float(got), wanted, delta=0.02)
            self.expect_exports(page)

    def test_a_parameter_that_is_moved_while_playing_becomes_keys(self):
        with preview(self.browser, write(HEAT)) as page:
            page["play"].click()
            wait_for(lambda: int(page["frame"].get_property("value")) > 5, "some frames")
            page.beside("simulate.params.rate", "[type=range]")[0].send_keys("\ue012" * 20)  # The left arrow.
            moved = int(page["frame"].get_property("value"))
            wait_for(lambda: int(page["frame"].get_property("value")) > moved + 5, "more frames")
            page["play"].click()
            page.settle()
            frame = int(page["frame"].get_property("value"))
            page.enter("frames", str(frame + 1))
            page.settle()
            page["frame"].send_keys("\ue010")  # End.
            page.settle()
            self.assertRegex(self.expect_exports(page), r"rate: {keys: {0: 0.1, ([6-9]|\d\d+): 0.1, .*: 0.0\d+}}}")


if __name__ == "__main__":
    unittest.main()
