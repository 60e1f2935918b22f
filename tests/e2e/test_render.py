"""cflame-render's still picture, and graphs as input. Expected values are model-labelled."""

import os
import re
import subprocess
from collections import namedtuple
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import DATA, run

SVG = "{http://www.w3.org/2000/svg}"
KILN = DATA / "svg" / "kiln.perf"
STACKS = "main;parse 10\nmain;parse;lex 30\nmain;paint 60\n"
Box = namedtuple("Box", "title label x y width fill bars")


def draw(stacks, *options):
    return run("cflame-render", *options, input=stacks).stdout


def fold(graph, *options):
    return run("cflame-collapse", *options, input=graph).stdout


def refusal(graph):
    return run("cflame-collapse", input=graph, status=2).stderr


def boxes(graph):
    """The drawn boxes, from left to right and from the bottom up."""
    found = []
    for group in ElementTree.fromstring(graph).iterfind(f".//*[{SVG}title]"):
        shape, *bars = group.findall(f"{SVG}rect")
        place = [float(shape.get(name)) for name in ("x", "y", "width")]
        texts = [group.findtext(SVG + tag) for tag in ("title", "text")]
        found.append(Box(*texts, *place, shape.get("fill"), [bar.get("fill") for bar in bars]))
    return sorted(found, key=lambda box: (box.x, -box.y))


def names(graph):
    return [box.title.rpartition(" (")[0] for box in boxes(graph)]


def box(graph, name):
    (found,) = [each for each in boxes(graph) if each.title.startswith(f"{name} (")]
    return found


def words(graph):
    return " ".join(text.text for text in ElementTree.fromstring(graph).iter(f"{SVG}text"))


def redness(fill):
    return int(fill[1:3], 16) - int(fill[5:7], 16)


def test_boxes_are_as_wide_as_their_share_and_folded_text_claims_no_unit():
    graph = draw(STACKS)
    assert names(graph) == ["all", "main", "paint", "parse", "lex"]
    assert box(graph, "parse").title == "parse (40, 40%)"
    assert box(graph, "parse").width / box(graph, "all").width == pytest.approx(0.4, abs=0.001)
    assert "samples" not in words(graph)


def test_a_recording_has_a_header_a_legend_and_true_sample_counts():
    graph = run("cflame-render", KILN).stdout
    assert box(graph, "bake").title == "bake (5.00 ms, 3 samples, 62.5%)"
    assert re.search("cpu-clock.* 4 samples.* 8.00 ms.* own code inlined libraries", words(graph))
    assert len({box(graph, name).fill for name in ("bake", "clamp", "read", "vfs_read")}) == 4


def test_every_box_of_a_pixel_is_drawn_and_narrower_ones_add_no_height_but_are_saved():
    stacks = f"big 23979\npixel 20\nspeck;{'deep;' * 200}end 1\n"
    graph = draw(stacks)
    assert names(graph) == ["all", "big", "pixel"]
    assert int(ElementTree.fromstring(graph).get("height")) < 150
    assert fold(graph) == stacks
    assert "end" in names(draw(stacks, "--minwidth", "0"))
    for options in (["--minwidth", "2"], ["--minwidth", "0.1%"], ["--min-width", "0.1"]):
        assert names(draw(stacks, *options)) == ["all", "big"]


@pytest.mark.parametrize("options", [[], ["--inverted"]])
def test_a_thin_spire_is_drawn_whole_but_leaves_the_graph_on_the_screen(options):
    graph = draw(f"main;work 995\nmain;{'deep;' * 126}end 5\n", *options)
    assert int(ElementTree.fromstring(graph).get("height")) < 400
    spire = [each.y for each in boxes(graph) if each.title.startswith(("deep", "end"))]
    assert len(set(spire)) == 127
    assert abs(box(graph, "work").y - box(graph, "main").y) == 17


def test_a_label_keeps_the_function_s_own_name():
    name = "std::__detail::_Executor<char const*, std::allocator<int>, true>::_M_dfs"
    assert box(draw(f"{name} 5\nother 95\n"), name).label == "_M_dfs"


def test_the_bytes_depend_on_neither_the_order_of_lines_nor_the_threads():
    lines = [f"parse{i % 7};f{i % 501};g{i} {i}\n" for i in range(30000)]
    lines += ["parse 1\n", "parse.cold 9000000\n", "parse;lex 9000000\n"]
    graph = draw("".join(lines), "-n", "1")
    assert graph == draw("".join(reversed(lines)), "-n", "4")
    assert graph.count("<part>") > 1
    assert names(graph).count("parse") == 1
    assert fold(graph) == fold("".join(lines))


@pytest.mark.parametrize(
    "name",
    [b"</script><script>x()", b"]]>", b"a&b<c>\"'", b"-->", b"bell\x07\x1b", b"bad\xff\xc3"]
    + [b"\xef\xbf\xbe\xed\xa0\x80", "関数".encode() * 200, b'x class="cflame-profile"</metadata>'],
)
def test_any_name_or_option_gives_well_formed_xml_and_stays_text(name):
    text = os.fsdecode(name)
    options = ["title", "subtitle", "notes", "countname", "nametype", "fonttype"]
    stacks = b"main;" + name + b" 3\n"
    graph = draw(stacks, *(f"--{option}={text}" for option in options))
    subprocess.run(["xmllint", "--noout", "-"], input=graph, check=True)
    assert len(list(ElementTree.fromstring(graph).iter(f"{SVG}script"))) == 1
    if text.isprintable():
        assert boxes(graph)[2].title.startswith(text)
    assert fold(graph) == stacks


@pytest.mark.parametrize(
    "stacks",
    [
        "a 0.001\nb 1.5\n",
        "a 18446744073709551613\nb 1\n",
        "a 0\n",
        "a_[k];b_[j];c_[i];d_[w] 1\n",
        "a 5\nworker 3 100\n",
        "a 1 0\nb 0 2\n",
    ],
)
@pytest.mark.parametrize("output_format", ["svg", "html"])
def test_folded_text_survives_a_graph(stacks, output_format):
    assert fold(draw(stacks, "--format", output_format)) == stacks


@pytest.mark.parametrize("name", ["graph.png", "graph.pdf", "stacks.folded.gz"])
def test_a_name_that_promises_another_format_is_refused(name, tmp_path):
    path = tmp_path / name
    refusal = run("cflame-render", "-o", path, input="a 1\n", status=2).stderr
    assert f"cannot write a {path.suffix} file" in refusal and not path.exists()
    run("cflame-render", "-o", path, "--format", "folded", input="a 1\n")
    assert path.read_text() == "a 1\n"


def test_figures_are_exact_and_a_factor_leaves_shares_alone():
    title = box(draw("a 18446744073709551613\nb 1\n"), "a").title
    assert title == "a (18,446,744,073,709,551,613, 100%)"
    graph = draw("a 1\nb 3\n", "--factor", "0.5", "--countname", "MB")
    assert box(graph, "a").title == "a (0.5 MB, 25%)"
    assert box(draw("a 1\nb 3\n", "--total", "8"), "all").title == "all (4, 50%)"


def test_a_factor_rounds_no_weight_away():
    assert box(draw("a 1\nb 3\n", "--factor", "0.001"), "a").title == "a (0.001, 25%)"
    assert box(draw("a 0.001\n", "--factor", "2"), "a").title == "a (0.002, 100%)"
    assert box(draw(f"a {10**17}\n", "--factor", "0.5"), "a").title == f"a ({5 * 10**16:,}, 100%)"


def test_suffixes_steer_colours_and_are_not_shown():
    graph = draw("f;f_[k];f_[j];f_[i];f_[w] 1\n")
    assert [each.label for each in boxes(graph)[1:]] == ["f"] * 5
    assert len({each.fill for each in boxes(graph)[1:]}) == 5


def test_a_flame_chart_keeps_time_order_through_a_saved_graph():
    assert names(draw("z 1\na 1\nz 1\nz 1\n", "--flamechart")) == ["all", "z", "a", "z"]
    chart = run("cflame-render", "--flamechart", KILN).stdout
    threads = [name for name in names(chart) if name.startswith("kiln")]
    assert threads == ["kiln", "kiln_worker", "kiln"]
    assert draw(chart, "--flamechart") == chart
    assert "no time order" in words(draw(draw(STACKS), "--flamechart"))


def test_a_differential_shows_removed_code_and_total_and_self_change():
    stacks = "main;gone 20 0\nmain;up 10 10\nmain;up;leaf 5 20\nmain;up;leaf 5 20\nsame 30 30\n"
    for options, sign in (([], 1), (["--negate"], -1)):
        graph = draw(stacks, *options)
        assert sign * redness(box(graph, "gone").fill) < 0 < sign * redness(box(graph, "up").fill)
        assert redness(box(graph, "same").fill) == 0
        assert box(graph, "up").bars == []
        assert sign * redness(box(graph, "leaf").bars[0]) > 0
        assert box(graph, "up").title == "up (20 → 50, +150.0%; self +0)"
        assert box(graph, "gone").title == "gone (20 → 0, removed; self -20)"
    assert box(draw(stacks, "--reverse"), "leaf").title == "leaf (10 → 40, +300.0%; self +30)"


def test_the_peers_flags_work_together_and_rsvg_can_draw_the_result():
    graph = draw(
        STACKS,
        *"""--title T --subtitle S --notes N --width 600 --height 30 --fonttype serif --fontsize 14
        --fontwidth 0.5 -c mem --bgcolors blue --hash --deterministic --random --no-sort -i
        --pretty-xml --truncate-text-right --search-color #ff0000 --stroke-color #000000 --uicolor
        #123456 --encoding utf-8 --no-javascript""".split(),
    )
    root = ElementTree.fromstring(graph)
    assert root.get("width") == "600" and root.findtext(f"{SVG}desc") == "N"
    assert box(graph, "main").y - box(graph, "all").y == 30
    assert words(graph).startswith("T S ") and 'font-family="serif"' in graph
    assert "<script" not in graph
    for picture in (graph, draw(STACKS)):
        image = subprocess.check_output(["rsvg-convert"], input=picture.encode())
        assert image.startswith(b"\x89PNG")


@pytest.mark.parametrize("paper, ink", [("#101020", "#f4f4f5"), ("yellow", "#1c1917")])
def test_the_header_can_be_read_on_any_background(paper, ink):
    title = ElementTree.fromstring(draw(STACKS, "--bgcolors", paper)).find(f".//{SVG}text")
    assert title.get("fill") == ink


def test_every_palette_of_the_peers_is_known():
    palettes = "hot mem io red green blue aqua yellow purple orange".split()
    assert len({box(draw(STACKS, "--colors", name), "lex").fill for name in palettes}) == 10
    for name in "wakeup chain java js perl python rust".split():
        assert box(draw(STACKS, "--palette", name), "lex").fill != box(draw(STACKS), "lex").fill
    graph = draw("a 1\nb 1\nc 9\n", "--colordiffusion")
    assert box(graph, "a").fill == box(graph, "b").fill != box(graph, "c").fill


def test_palette_map_keeps_old_colours_and_gains_new_ones():
    first = draw(STACKS, "--cp")
    with open("palette.map", "a") as file:
        file.write("\r\noperator->->rgb(1,2,3)\r\n")
    second = draw(STACKS + "operator-> 50\nnew 50\n", "--cp", "--colors", "blue")
    assert box(second, "lex").fill == box(first, "lex").fill
    assert box(second, "operator->").fill == "#010203"
    assert redness(box(second, "new").fill) < 0
    assert len(Path("palette.map").read_text().splitlines()) == 6


def test_nameattr_gives_titles_and_links_but_no_code():
    Path("names").write_text('lex\thref=docs/a?b&c\ttitle=<Lexer>\tg_extra=onclick="evil()"\r\n')
    graph = draw(STACKS, "--nameattr", "names")
    (link,) = ElementTree.fromstring(graph).iter(f"{SVG}a")
    assert link.get("href") == "docs/a?b&c" and link.findtext(f"{SVG}title") == "<Lexer>"
    assert "evil" not in graph
    Path("names").write_text("lex\thref=javascript:evil()\n")
    result = run("cflame-render", "--nameattr", "names", input=STACKS, status=2)
    assert "names: line 1: a link must be" in result.stderr


def test_open_hands_the_finished_file_to_the_browser():
    os.mkfifo("shown")
    Path("browser").write_text('#!/bin/sh\ncat "$1" > shown\n')
    Path("browser").chmod(0o755)
    run("cflame-render", "--open", input=STACKS, env={**os.environ, "BROWSER": "./browser"})
    assert Path("shown").read_text() == draw(STACKS)
    environment = {**os.environ, "BROWSER": "./absent"}
    result = run("cflame-render", "--open", input=STACKS, env=environment, status=2)
    assert "cannot run ./absent" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_attributes_as_an_editor_saves_them(encoding):
    Path("attributes").write_text("größe\ttitle=found\r\n", encoding=encoding)
    assert "<title>found</title>" in draw("größe 1\n", "--nameattr", "attributes")
    Path("attributes").write_text("a\ttitle=x\rb\ttitle=y\r", encoding=encoding)
    refused = run("cflame-render", "--nameattr", "attributes", input="a 1\n", status=2)
    assert "carriage return" in refused.stderr


def test_version_1_files_stay_readable_at_any_detail():
    graph = (DATA / "svg" / "version-1.svg").read_text()
    assert fold(graph) == (
        "kiln;main;bake 4000000\n"
        "kiln;main;bake;clamp 1000000\n"
        "kiln_worker;glaze;read;vfs_read 3000000\n"
    )
    assert fold(graph, "--lines", "--group-by", "thread", "--all") == (
        "kiln-4101/4101;main:main.c:15;bake:oven.c:41;clamp:util.h:13 1000000\n"
        "kiln-4101/4101;main:main.c:15;bake:oven.c:44 4000000\n"
        "kiln_worker-4101/4102;glaze_[j];read;vfs_read_[k] 3000000\n"
    )
    samples = fold(graph, "--no-inline", "--group-by", "none", "--weight", "samples")
    assert samples == "glaze;read;vfs_read 1\nmain;bake 3\n"
    assert fold(graph, "--time", "0.003..1") == "kiln;main;bake 4000000\n"
    differential = (DATA / "svg" / "version-1-differential.svg").read_text()
    assert fold(differential) == "main;gone 1.5 0\nmain;kept_[k] 2 2.25\nmain;new 0 7\n"


def test_a_graph_is_read_as_people_save_it():
    graph = draw(STACKS)
    rewrapped = re.sub(r"(<part>.{20})", "\\1\n    ", graph)
    for variant in ("\ufeff" + graph.replace("\n", "\r\n"), "Saved today\n\n" + graph, rewrapped):
        assert fold(variant) == fold(STACKS)


def test_a_graph_is_read_after_an_editor_has_rewritten_its_tags():
    tag = r'<metadata (class="\S+") (.*)>'
    edited = re.sub(tag, r'<metadata id="own"></metadata><metadata\n  \2\n  \1>', draw(STACKS))
    assert fold(edited.replace("<part>", '<part\n  id="part7">')) == fold(STACKS)


def test_folded_stacks_that_start_with_a_tag_are_not_taken_for_a_graph():
    assert fold("<html>;<body>;layout 5\n") == "<html>;<body>;layout 5\n"


@pytest.mark.parametrize(
    "pattern, replacement, cause",
    [
        (r"(<part>.{40})(.{4})(.{4})", r"\1\3\2", "damaged: its text has been changed"),
        (r"<part>.*</part>", "", "damaged: some of it is missing"),
        (r"(?s)(<part>.{40}).*", r"\1", "damaged: the file ends in the middle"),
        (r'data-version="1"', 'data-version="2"', "version 2, which needs a newer cflame"),
        (r'data-size="\d+"', 'data-size="999999999999"', "limit of 256 MiB"),
        (r"(?s)<metadata.*</metadata>", "", "holds no profile"),
        (r"(?s).+", r"\g<0>\g<0>", "several graphs"),
    ],
)
def test_a_damaged_graph_is_refused_with_the_cause(pattern, replacement, cause):
    assert cause in refusal(re.sub(pattern, replacement, draw(STACKS), count=1))
