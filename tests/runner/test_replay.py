"""The page that `--out replay.html` writes, as headless Chromium draws it."""

import base64
import itertools
import json
import re
import time

import numpy as np
import pytest
from browser import CHROMIUM, Browser
from conftest import SOLIDS, TETRAHEDRON

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

STILL = "[world]\ngravity = [0, 0, 0]\nsteps = 60\n"
CLOUD = "[[bodies]]\ncount = 200\nseed = 1\nbox = { min = [-1, -1, -1], max = [1, 1, 1] }\n"
DRIFT = STILL + CLOUD + "velocity = [2, 0, 0]\nradius = 0.04\n"
MIDDLE = (280, 220)  # Of the canvas.


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def show(shell, browser):
    """Runs a scene and opens its page, paused at a time. The page must stay quiet and offline."""

    def check():
        assert browser.errors == []
        assert browser.text("#problem") == ""
        assert browser.requests == [browser.requests[0]]

    def opened(scene, *options, at=0):
        path = shell.write("scene.toml", "format = 1\n" + scene) if type(scene) is str else scene
        shell.run(path, "--out", "replay.html", *options)
        page = shell.folder / "replay.html"
        assert page.stat().st_size < 20_000_000
        browser.open(page.as_uri() + ("" if at is None else f"#t={at}"))
        check()
        return browser

    yield opened
    check()


def difference(first, second):
    return np.abs(first - second).max(axis=2) > 10


def toggle(page, label):
    page.evaluate(
        "[...document.querySelectorAll('#layers label, #groups label')]"
        f".find((each) => each.textContent.startsWith({json.dumps(label)})).click()"
    )


def pixels_of(page, label):
    """Where the picture changes when that layer is switched off."""
    before = page.canvas()
    toggle(page, label)
    after = page.canvas()
    toggle(page, label)
    return difference(before, after)


def extent(mask):
    """Middle x, middle y, width and height."""
    rows, columns = np.nonzero(mask)
    return columns.mean(), rows.mean(), np.ptp(columns) + 1, np.ptp(rows) + 1


def frames_of(shell):
    text = (shell.folder / "replay.html").read_text()
    return [base64.b64decode(each) for each in re.findall(r'class="frame">([^<]*)<', text)]


def steps_of(shell):
    return [np.frombuffer(frame, "<f8", 1)[0] for frame in frames_of(shell)]


def test_bodies_have_their_place_radius_and_the_colour_of_their_speed(show):
    page = show(
        STILL + "[[bodies]]\nposition = [0, 3, 0]\nradius = 1\nvelocity = [0, 0, 4]\nrigid = true\n"
        "[[bodies]]\nposition = [0, -2, 0]\nradius = 2\n",
        "--steps",
        0,
    )
    picture, mask = page.canvas(), pixels_of(page, "Bodies")
    is_blue = picture[..., 2] > picture[..., 0] + 20
    fast, slow = extent(mask & ~is_blue), extent(mask & is_blue)
    assert fast[0] == pytest.approx(MIDDLE[0], abs=3)
    assert slow[0] == pytest.approx(MIDDLE[0], abs=3)
    assert fast[1] + fast[3] / 2 < slow[1] - slow[3] / 2
    assert slow[2] / fast[2] == pytest.approx(1.8, abs=0.2)  # The upper one is a little nearer.
    assert page.text("#ticks") == "02≥ 4"
    assert page.text("#thinned") == ""


@pytest.mark.parametrize("speed, top", [(3.9e-5, "0.00004"), (3.9e7, "4e7")])
def test_the_colours_span_any_scale_of_speed(show, speed, top):
    page = show(f"{STILL}[[bodies]]\nvelocity = [{speed}, 0, 0]\n")
    assert page.text("#ticks").endswith(f"≥ {top}")


def test_the_last_frame_is_the_final_state(shell, show):
    show(DRIFT, "--out", "final.csv", "--every", 25)
    assert steps_of(shell) == [0, 25, 50, 60]
    table = np.loadtxt(shell.folder / "final.csv", delimiter=",", skiprows=1, usecols=range(7))
    last = frames_of(shell)[-1]
    points = np.frombuffer(last, "<f4", offset=56).reshape(-1, 4)
    middle = np.frombuffer(last, "<f8", 3, offset=24)
    assert points[:, :3] + middle == pytest.approx(table[-200:, 1:4], abs=1e-6)
    assert points[:, 3] == pytest.approx(np.linalg.norm(table[-200:, 4:], axis=1), abs=1e-6)


def test_mouse_touch_and_keys_move_the_camera(show):
    page = show(DRIFT, at=0.5)
    toggle(page, "Grid")
    home = page.canvas()
    x, _, width, _ = extent(difference(home, home[0, 0]))
    two = [(200, 200), (300, 200)]
    moves = {
        "orbit": [
            lambda: page.drag((200, 200), (260, 220)),
            lambda: page.touch([(200, 200)], [(260, 220)]),
            lambda: page.press("ArrowRight"),
        ],
        "zoom": [
            lambda: page.mouse("mouseWheel", *MIDDLE, deltaX=0, deltaY=-120),
            lambda: page.touch(two, [(180, 200), (320, 200)]),
            lambda: page.press("+"),
        ],
        "pan": [
            lambda: page.drag((200, 200), (240, 200), button="right"),
            lambda: page.touch(two, [(240, 200), (340, 200)]),
            lambda: page.press("ArrowRight", shift=True),
        ],
    }
    for kind, ways in moves.items():
        for move in ways:
            move()
            picture = page.canvas()
            new_x, _, new_width, _ = extent(difference(picture, home[0, 0]))
            assert difference(picture, home).sum() > 1000, kind
            assert (new_x > x + 15) == (kind == "pan")
            assert kind == "orbit" or (new_width > 1.12 * width) == (kind == "zoom")
            page.press("r")
    assert np.array_equal(page.canvas(), home)


def test_play_pause_scrub_and_step(show):
    page = show(DRIFT)
    start = extent(pixels_of(page, "Bodies"))
    page.press(".")
    page.settle()
    assert page.text("#clock") == "0.02 s, step 1"
    page.click("#scrub", along=0.999)
    assert extent(pixels_of(page, "Bodies"))[0] > start[0] + 100
    assert page.text("#clock") == "1.00 s, step 60"

    page.click("#play")
    playing = page.canvas()
    time.sleep(0.1)
    assert not np.array_equal(page.canvas(), playing)
    page.click("#play")
    paused = page.canvas()
    time.sleep(0.1)
    assert np.array_equal(page.canvas(), paused)
    assert show(DRIFT, at=None).text("#play") == "Pause"


@pytest.mark.parametrize(
    "shape",
    [
        'shape = "sphere"\nradius = 1',
        'shape = "box"\nhalf_extents = [1, 2, 3]',
        'shape = "plane"',
        'shape = "capsule"\nradius = 1\nhalf_height = 1',
        'shape = "cylinder"\nradius = 1\nhalf_height = 1',
        'shape = "cone"\nradius = 1\nhalf_height = 1',
        'shape = "hull"\npoints = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]',
        'shape = "mesh"\nfile = "sheet.obj"',
    ],
    ids=lambda shape: shape.split('"')[1],
)
def test_a_collider_is_drawn_and_turns(shell, show, shape):
    shell.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    page = show(f"{STILL}[[collider]]\n{shape}\nangular_velocity = [0, 0, 0.7]\n")
    assert pixels_of(page, "Colliders").sum() > 10_000
    first = page.canvas()
    page.press("End")
    assert difference(page.canvas(), first).sum() > 300


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_drawn_as_its_shape_and_tumbles(show, name):
    # A mesh of its OBJ file, which is tessellated apart, stands where it should end.
    scene = f"{STILL}[[bodies]]\nrigid = true\n{SOLIDS[name]}angular_velocity = [0.5, 0, 1.5]\n"
    show(scene, "--out", "last.obj")
    page = show(scene + '[[collider]]\nshape = "mesh"\nfile = "last.obj"\ncollision_mask = 0\n')
    for layer in ("Bodies", "Trails", "Grid"):
        toggle(page, layer)
    expected = pixels_of(page, "Colliders")
    for layer in ("Bodies", "Colliders"):
        toggle(page, layer)
    assert (pixels_of(page, "Bodies") != expected).sum() > 0.5 * expected.sum()
    page.press("End")
    assert (pixels_of(page, "Bodies") != expected).sum() < 0.06 * expected.sum()


PENDULUM = (
    '[world]\nsteps = 60\n[[bodies]]\nname = "bob"\nrigid = true\nposition = [1, 0, 0]\n'
    'shape = "box"\nhalf_extents = [0.2, 0.1, 0.1]\n'
    '[[joint]]\nkind = "hinge"\na = "bob"\nanchor = [0, 0, 0]\n'
)


def test_a_joint_follows_its_body_and_goes_with_it(show):
    sink = '[[sink]]\nvolume = { shape = "sphere", center = [-1, -1, 0], radius = 0.8 }\n'
    page = show(PENDULUM + sink)
    _, _, width, height = extent(pixels_of(page, "Joints"))
    assert width > 2 * height and pixels_of(page, "Bodies").sum() > 1000
    page.evaluate("location.hash = 't=0.59'")  # A quarter of its period, between two frames.
    _, _, width, height = extent(pixels_of(page, "Joints"))
    assert height > 2 * width
    _, _, width, height = extent(pixels_of(page, "Bodies"))
    assert height > 1.2 * width
    page.press("End")
    assert not pixels_of(page, "Joints").any() and not pixels_of(page, "Bodies").any()


def test_many_solids_and_joints_stay_within_the_budget(show):
    joint = '[[joint]]\nkind = "fixed"\na = "b[{}]"\n'
    page = show(
        f'{STILL}[[bodies]]\nname = "b"\nrigid = true\n{SOLIDS["box"]}collision_mask = 0\n'
        "crowd = { count = 8000, spacing = 5 }\n" + "".join(map(joint.format, range(1500))),
        *("--steps", 120, "--set", "world.substeps=1"),
    )
    for part in ("one step in 3", "of 8,000 bodies", "of 1,500 joints"):
        assert part in page.text("#thinned")


def test_cloth_is_a_surface_and_a_rope_a_line(show):
    cloth = '[[soft_body]]\nkind = "cloth"\nrows = 2\ncolumns = 2\nspacing = 1\nradius = 0\n'
    assert pixels_of(show(STILL + cloth), "Soft").sum() > 20_000
    rope = pixels_of(show(STILL + '[[soft_body]]\nkind = "rope"\ncount = 3\n'), "Soft")
    width = extent(rope)[2]
    assert width > 150
    assert rope.any(axis=0).sum() == width
    assert rope.sum() < 6 * width


def test_a_solid_is_its_own_surface(shell, show):
    shell.write("solid.obj", TETRAHEDRON)
    scene = STILL + '[[soft_body]]\nfile = "solid.obj"\nradius = 0\n'
    hollow = pixels_of(show(scene + 'kind = "mesh"\n'), "Soft")
    page = show(scene + 'kind = "solid"\nspacing = 0.3\n')
    assert (pixels_of(page, "Soft") != hollow).sum() < hollow.sum() / 100
    assert page.text("#thinned") == ""


def test_emitted_bodies_appear_and_vanish(show):
    page = show(STILL + "[[emitter]]\nrate = 2.5\nlifetime = 0.1\nvelocity = [1, 0, 0]\n")
    for steps, is_there in ((0, False), (26, True), (10, False)):
        for _ in range(steps):
            page.press(".")
        assert pixels_of(page, "Bodies").any() == is_there


GROUPS = (
    STILL + '[[bodies]]\nname = "left"\nposition = [-3, 0, 0]\nradius = 0.5\n'
    '[[bodies]]\nname = "right"\nposition = [3, 0, 0]\nradius = 0.5\n'
    '[[soft_body]]\nname = "jelly"\nkind = "block"\nspacing = 0.5\n'
    'crowd = { count = 3, spacing = 1 }\n'
    '[[emitter]]\nname = "spray"\nrate = 2\nposition = [0, 3, 0]\nvelocity = [2, 0, 0]\n'
    'radius = 0.3\n'
)


def choose(page, menu, value):
    page.evaluate(
        f"menu = document.querySelector('{menu}'); menu.focus(); menu.value = '{value}';"
        "menu.dispatchEvent(new Event('change', {bubbles: true}))"
    )


def test_each_group_has_a_name_a_switch_and_a_colour(show):
    page = show(GROUPS, at=1)
    assert page.text("#count") == "7 bodies"
    assert page.text("#groups") == "left 1 bodyright 1 bodyjelly 3 soft bodiesspray emitter"
    toggle(page, "Trails")
    masks = [pixels_of(page, name) for name in ("left", "right", "jelly", "spray")]
    assert all(mask.sum() > 300 for mask in masks) and np.max(sum(masks)) == 1

    def hues():
        means = [page.canvas()[mask].mean(axis=0) for mask in masks]
        return [mean / mean.sum() for mean in means]

    assert hues()[0] == pytest.approx(hues()[1], abs=0.01)
    choose(page, "#colouring", "group")
    assert min(np.abs(a - b).max() for a, b in itertools.combinations(hues(), 2)) > 0.08


def test_more_groups_than_have_names_are_all_drawn(show):
    page = show(STILL + "".join(f"[[bodies]]\nposition = [{x}, 0, 0]\n" for x in range(300)))
    assert extent(pixels_of(page, "100 more groups"))[0] > MIDDLE[0]


def test_keys_work_after_a_menu_and_the_address_is_followed(show):
    page = show(DRIFT)
    choose(page, "#rate", "2")
    page.press("End")
    page.settle()
    assert page.text("#clock") == "1.00 s, step 60"
    page.evaluate("location.hash = 't=0.5'")
    page.canvas()
    assert page.text("#clock") == "0.50 s, step 30"


def test_a_phone_has_a_wide_slider_and_step_buttons(show, browser):
    browser.resize(360, 700)
    try:
        page = show(DRIFT)
        assert page.evaluate("document.querySelector('#scrub').offsetWidth") > 300
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for button in ("#forward", "#forward", "#back"):
            page.click(button)
        page.settle()
        assert page.text("#clock").endswith("step 1")
    finally:
        browser.resize(800, 500)


def test_the_page_of_a_failed_run_says_that_it_is_cut_short(shell, browser):
    shell.write("s.toml", "[world]\ndt = 1\n[[bodies]]\nvelocity = [1e307, 0, 0]\n")
    shell.call("run", "s.toml", "--out", "a.html", status=1)
    browser.open((shell.folder / "a.partial.html").as_uri())
    assert browser.text("#cut") == "Cut short at step 17 of 600." and browser.errors == []


def test_the_storm_turns_its_median_speck_through_more_than_a_circle(shell):
    fewer = [f"--set=bodies.{table}.count=300" for table in range(3)]
    shell.run(shell.scenes / "storm.toml", *fewer, "--every", 1, "--out", "a.npy")
    state = np.load(shell.folder / "a.npy")
    angles = np.unwrap(np.arctan2(state[..., 0], state[..., 2]), axis=0)
    assert np.median(angles[-1] - angles[0]) > 2 * np.pi


def test_fields_have_a_toggle_and_a_time(show):
    wind = '[[field]]\nkind = "wind"\nunits = "force"\ncoefficient = 0\n'
    page = show(
        f'{STILL}{CLOUD}{wind}name = "late"\nwind = [1, 0, 0]\nstart_time = 0.5\n'
        f'{wind}name = "zone"\nwind = [0, 0, 0]\n'
        'volume = { shape = "sphere", center = [0, 0, 0], radius = 1 }\n'
        '[[gravity_field]]\nname = "well"\nstrength = 0.01\n'
    )
    assert pixels_of(page, "zone").sum() > 500
    assert pixels_of(page, "well").sum() > 500
    assert not pixels_of(page, "late").any()
    page.press("End")
    assert pixels_of(page, "late").sum() > 500


FAR = CLOUD.replace("[-1,", "[999999999,").replace("[1,", "[1000000001,")


@pytest.mark.parametrize(
    "scene",
    [
        STILL + CLOUD + "[[bodies]]\nvelocity = [1e9, 0, 0]\n[[bodies]]\nposition = [0, 1e200, 0]",
        STILL + FAR,
        "[world]\nsteps = 3000\n" + CLOUD,
    ],
    ids=["strays", "far from the origin", "falling"],
)
def test_the_camera_frames_the_bodies(show, scene):
    page = show(scene)
    for key in ("Home", "End"):
        page.press(key)
        mask = pixels_of(page, "Bodies")
        x, y, width, height = extent(mask)
        assert (x, y) == pytest.approx(MIDDLE, abs=40)
        assert 150 < width < 500 and 150 < height < 440
        assert mask.sum() > 4000  # They are not rounded onto a few places.


def test_the_camera_takes_in_a_confined_field_nearby(show):
    page = show(
        f'{STILL}{CLOUD}[[field]]\nname = "zone"\nkind = "drag"\nunits = "force"\n'
        'coefficient = 1\nvolume = { shape = "sphere", center = [6, 0, 0], radius = 1 }\n'
    )
    outline = pixels_of(page, "zone")
    assert outline.sum() > 300
    assert not outline[:, -1].any()


def test_a_scene_with_no_bodies_and_a_boundless_field(show):
    page = show('[[gravity_field]]\nshape = "axis"\nrange = 1e308\n', at=None)
    assert page.text("#count") == "0 bodies"
    assert pixels_of(page, "Grid").any()


def test_a_large_run_is_thinned_and_says_so(shell, show):
    hills = np.sin(np.arange(250) / 20)
    np.savetxt(shell.folder / "hills.csv", 5 * np.outer(hills, hills), "%.3f", ",")
    page = show(
        STILL + CLOUD.replace("200", "50000") + "[[bodies]]\nradius = 0.5\n"
        '[[soft_body]]\nkind = "cloth"\nrows = 90\ncolumns = 90\nposition = [2, 0, 0]\n'
        "[[emitter]]\nrate = 9000\n"
        '[[collider]]\nshape = "terrain"\nfile = "hills.csv"\nposition = [-99, -9, -99]\n',
        *("--steps", 80, "--every", 1, "--set", "world.substeps=1"),
    )
    note = page.text("#thinned")
    assert steps_of(shell) == list(range(0, 81, 2))
    for part in ("one step in 2", "of 50,001 bodies", "of 12,000 emitted", "vertices"):
        assert part in note
    assert "fewer triangles" in note
    for layer in ("Bodies", "Soft", "Colliders"):
        assert pixels_of(page, layer).sum() > 2000


def test_a_resumed_run_starts_where_it_was(shell, show):
    show(DRIFT, "--steps", 7, "--save", "state")
    assert show(DRIFT, "--steps", 9, "--resume", "state").text("#clock").endswith("step 7")
    assert steps_of(shell) == list(range(7, 17))


def test_a_page_that_does_not_fit_the_disk_replaces_no_file(shell):
    scene = shell.write("scene.toml", DRIFT)
    older = [shell.write(name, "older") for name in ("final.csv", "replay.html")]
    shell.run(scene, "--steps", 0, "--out", "trials.html")
    room = (shell.folder / "trials.html").stat().st_size - 1
    options = ["--steps", 0, "--out", "final.csv", "--out", "replay.html"]
    assert "replay.html" in shell.refusal(scene, *options, before=["prlimit", f"--fsize={room}"])
    assert [path.read_text() for path in older] == ["older", "older"]


def test_names_stay_text(show):
    name = "</script><!--<img src=x> \"é\" & '"
    page = show(f"[[gravity_field]]\nname = {json.dumps(name)}\n")
    assert name in page.text("#layers")
    assert page.evaluate("document.images.length") == 0


def test_every_example_draws(shell, show):
    for scene in sorted(shell.scenes.glob("*.toml")):
        page = show(scene, "--steps", 2, "--world", 0, at=1)
        layer = "Soft" if "[[soft_body]]" in scene.read_text() else "Bodies"
        assert pixels_of(page, layer).sum() > 50, scene


def test_a_browser_without_webgl_says_so(shell):
    shell.run(shell.scenes / "moon.toml", "--steps", 0, "--out", "replay.html")
    limited = Browser(shell.folder / "profile", "--disable-3d-apis")
    try:
        limited.open((shell.folder / "replay.html").as_uri())
        assert "WebGL" in limited.evaluate("document.querySelector('main').innerText")
    finally:
        limited.close()
