"""Meshes and point clouds, as programs write them, into scenes."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.view import View
from vln_sim.render import render, top_view
from vln_sim.scenes import name_site, site
from vln_sim.shapes import box
from vln_tools.site.importing import from_files

RED, GREEN, BLUE, WHITE = (250, 0, 0), (0, 250, 0), (0, 0, 250), (250, 250, 250)
UTM = np.array([691_234.0, 5_336_789.0, 512.0])
HOUSE = box(10, 6.4, 0, 12, x=20, y=10)  # its south wall is at y = 6.8
GROUND = np.array([(-50, -50, 0), (50, -50, 0), (50, 50, 0), (-50, 50, 0)])
Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def write_obj(place=lambda points: points + UTM, texture="ground.png", newline="\n"):
    Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)).resize((64, 64), 0).save(
        "ground.png"
    )
    Path("a.mtl").write_text(
        f"newmtl land\nmap_Kd {texture}\nnewmtl wall\nKd 1 1 0\n", newline=newline
    )
    points = place(np.vstack([GROUND, HOUSE.reshape(-1, 3)]))
    lines = ["mtllib a.mtl", *(f"v {x:.4f} {y:.4f} {z:.4f}" for x, y, z in points)]
    lines += [
        "vt 0 0",
        "vt 1 0",
        "vt 1 1",
        "vt 0 1",
        "usemtl land",
        "f 1/1 2/2 3/3 4/4",
        "usemtl wall",
    ]
    lines += [f"f {n} {n + 1} {n + 2}" for n in range(5, len(points), 3)]
    Path("a.obj").write_text("\n".join(lines), newline=newline)


def imported(file="a.obj", up=None, unit=None, whole=True):
    result, _ = from_files([Path(file)], up, unit, whole, Path("scene"))
    return site(name_site(Path("scene"))), result


def assert_is_the_house_on_its_ground(scene, within=0.01):
    ahead = render(scene, Pose(20, -10, 6, np.pi / 2), View(width=9, height=9))
    assert ahead.depth[4, 4] == pytest.approx(16.8, abs=within)
    assert scene.heights.values[scene.heights.cell_at(20, 10)] == pytest.approx(12, abs=within)
    assert scene.contact((20, -10, 6), (20, 20, 6)) and not scene.contact((0, -10, 6), (0, 20, 6))
    corners = top_view(scene, 0, 0, 100, 20)[[2, 2, 17, 17], [2, 17, 2, 17]]
    assert abs(corners - np.array([RED, GREEN, BLUE, WHITE])).max() < 30


@pytest.mark.parametrize(
    ("options", "unit"),
    [
        ({}, None),
        ({"place": lambda points: points @ Y_UP}, None),
        ({"place": lambda points: points * 100}, "cm"),
        ({"texture": "C:\\Users\\Ann Lee\\GROUND.PNG", "newline": "\r\n"}, None),
    ],
)
def test_an_obj_keeps_its_centimetres_and_its_texture(options, unit):
    write_obj(**options)
    scene, result = imported(unit=unit)
    assert_is_the_house_on_its_ground(scene)
    assert result["origin"] == pytest.approx((0, 0, 0) if "place" in options else UTM)
    [house] = scene.landmarks
    assert (house.name, house.x, house.y) == ("yellow building", 20, 10)


def test_an_obj_with_a_comment_in_a_windows_code_page():
    write_obj()
    Path("a.obj").write_bytes(
        "# Universität, Gelände\n".encode("cp1252") + Path("a.obj").read_bytes()
    )
    assert imported()[0].heights.values.max() == pytest.approx(12)


def test_a_glb_is_placed_by_its_nodes():
    write_obj(lambda points: points)
    model, turn = trimesh.load_scene("a.obj"), np.eye(4)
    turn[:3, :3] = Y_UP.T
    model.apply_transform(turn).export("a.glb")
    assert_is_the_house_on_its_ground(imported("a.glb")[0])


def test_a_coloured_point_cloud_is_solid():
    points = trimesh.Trimesh(**trimesh.triangles.to_kwargs(HOUSE)).sample(6000)
    land = np.column_stack(
        [np.random.default_rng(0).uniform(-50, 50, (60_000, 2)), np.zeros(60_000)]
    )
    colours = np.array([RED, GREEN, BLUE, WHITE])[2 * (land[:, 1] < 0) + (land[:, 0] > 0)]
    rows = np.vstack([np.hstack([land + UTM, colours]), np.hstack([points + UTM, 0 * points])])
    fields = [f"property double {a}" for a in "xyz"]
    fields += [f"property uchar {colour}" for colour in ("red", "green", "blue")]
    header = ["ply", "format ascii 1.0", f"element vertex {len(rows)}", *fields, "end_header"]
    np.savetxt("a.ply", rows, "%.3f %.3f %.3f %d %d %d", header="\n".join(header), comments="")
    assert_is_the_house_on_its_ground(imported("a.ply")[0], within=1.5)


def test_it_asks_where_it_cannot_know():
    write_obj(lambda points: points * 100)
    with pytest.raises(InputError, match=r"which unit .* 1e\+04 wide"):
        imported()
    with pytest.raises(InputError, match="spans 10000 m, and the limit is 4000"):
        imported(unit="m")
    write_obj(lambda points: points * (1, 1, 8))
    with pytest.raises(InputError, match="which axis is up"):
        imported()
    assert not Path("scene").exists()


def test_missing_textures_are_named():
    write_obj(texture="lost one.jpg")
    with pytest.raises(InputError, match=r"lost one\.jpg \(for a\.obj\)"):
        imported()
    assert imported(whole=False)[1]["missing"] == ["lost one.jpg (for a.obj)"]


def test_importing_again_keeps_the_users_landmarks_and_outdates_their_episodes():
    write_obj()
    imported()
    Path("scene/landmarks.csv").write_text("name,x,y\nhome,20,10\n")
    old = name_site(Path("scene"))
    write_obj(lambda points: points * 1.1)
    assert imported()[0].landmarks[0].name == "home"
    with pytest.raises(InputError, match="imported again"):
        site(old, "search")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'name,x,y,also\nOld Mill,20.5,10,"mill, home"\n'),
        ("a.csv", "\ufeffName; X; Y;Also;;\r\n\r\nthe  Old Mill ;20,5;10;mill|home;;\r\n;;;;;\r\n"),
        ("a.tsv", "y\tx\tname\talso\n5336799\t691254.5\tOld Mill\tmill; home"),
        ("a.yaml", "- {name: Old Mill, x: 20.5, y: 10, also: [mill, home], region: }"),
        ("a.yaml", "landmarks:\n  Old Mill: {x: 20.5, y: 10, also: 'mill, home'}"),
    ],
)
def test_landmarks_as_people_save_them(name, text):
    write_obj()
    imported()
    Path(name).write_text(text)
    [place] = name_site(Path("scene"), Path(name)).landmarks
    assert (place.name, place.x, place.y, place.also) == ("Old Mill", 20.5, 10, ("mill", "home"))
    assert place.radius == pytest.approx(6.5, abs=1)


def test_bad_landmarks_name_their_line():
    write_obj()
    imported()
    for text, message in {
        "name,x,y\nmill,20,10\nbarn,900,0": r"line 3: \(900, 0\) is outside",
        "name,x,y\nmill,20,10\nbarn,691254,5336799": "line 3: .* is outside",  # two frames
        "name,x,y\nmill,20,5,10": "line 2: it has more cells",
        "name,x,y\nmill,,10": "line 2: 'x' is missing",
        "name,x,y\nmill,nan,10": "line 2: x='nan'",
        "mill,20,10": "should begin with its columns",
    }.items():
        Path("a.csv").write_text(text)
        with pytest.raises(InputError, match=message):
            name_site(Path("scene"), Path("a.csv"))


@pytest.mark.parametrize(
    ("file", "textures"),
    [
        ("OBJ/spider.obj", 4),
        ("OBJ/cube_with_vertexcolors.obj", 0),
        ("PLY/Wuson.ply", 0),
        ("PLY/cube_binary.ply", 0),
        ("PLY/points.ply", 0),
        ("glTF2/BoxTextured-glTF/BoxTextured.gltf", 1),
        ("glTF2/BoxTextured-glTF-Binary/BoxTextured.glb", 1),
    ],
)
def test_other_programs_files(others_models, file, textures):
    scene, result = imported(others_models / file, "y", "0.5" if "spider" in file else "10")
    assert result["textures"] == textures
    assert scene.heights.values.max() >= 0 and np.isfinite(scene.land.tops).sum() > 20


@pytest.mark.parametrize(
    "folder", ["IndexOutOfRange", "MissingBin", "BoxWithInfinites-glTF-Binary", "draco"]
)
def test_other_programs_broken_files_are_refused_by_name(others_models, folder):
    shutil.copytree(others_models / "glTF2" / folder, "in")
    with pytest.raises(InputError, match=r"\.gl"):
        imported(min(Path("in").glob("*.gl*")), "y", "10")
