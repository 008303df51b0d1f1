"""forager filter, from the shell."""

import gzip
import json
import subprocess

import pytest

KINDS = ["classic", "blocked", "scalable", "counting", "deletable", "cuckoo", "fuse"]


def urls(site, count):
    return "".join(f"https://{site}.example/page/{i}\n" for i in range(count))


def build(forager, name, keys, *options, status=0):
    return forager.run("filter", "build", "-o", name, *options, input=keys, status=status)


def query(forager, name, keys, *options):
    return forager.run("filter", "query", name, *options, input=keys).stdout


def info(forager, name, *options):
    return json.loads(forager.run("filter", "info", name, "--json", *options).stdout)


def test_plan_lists_every_kind(forager):
    rows = forager.run("filter", "plan", "-n", "100,000,000", "-p", "1%").stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == KINDS
    assert rows[0].split()[1:4] == ["119.8", "MB", "9.6"]
    assert "cannot meet" in forager.run("filter", "plan", "-n", 1000, "-p", "1e-12").stdout


@pytest.mark.parametrize("kind", KINDS)
def test_build_and_query(forager, kind):
    members, strangers = urls("a", 5000), urls("b", 20000)
    build(forager, "f", members, "--kind", kind)
    assert query(forager, "f", members) == members
    assert query(forager, "f", members, "--absent") == ""
    errors = int(query(forager, "f", strangers, "--count"))
    assert errors < 280
    assert len(query(forager, "f", strangers, "--absent").splitlines()) == 20000 - errors
    described = info(forager, "f")
    assert (described["kind"], described["keyed"]) == (kind, False)
    assert described["items"] == pytest.approx(5000, rel=0.03)
    assert kind in forager.run("filter", "info", "f").stdout


@pytest.mark.parametrize("kind", KINDS)
def test_no_keys(forager, kind):
    build(forager, "f", "", "--kind", kind)
    assert query(forager, "f", "a\nb\n") == ""


def test_repeats_do_not_inflate_the_filter(forager):
    build(forager, "f", urls("a", 2000) * 20)
    assert 2000 <= info(forager, "f")["capacity"] < 2400


def test_files_as_people_save_them(forager, tmp_path):
    build(forager, "clean", "one\ntwo\nthree\n")
    (tmp_path / "windows.txt").write_bytes("one \r\n\r\n\ttwo".encode("utf-16"))
    (tmp_path / "more.gz").write_bytes(gzip.compress(b"three\n"))
    build(forager, "messy", "", "windows.txt", "more.gz")
    assert (tmp_path / "messy").read_bytes() == (tmp_path / "clean").read_bytes()


def test_query_answers_a_pipe_line_by_line(forager):
    build(forager, "f", "one\n")
    process = forager.start("filter", "query", "f", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdin.write("one\n")
    process.stdin.flush()
    assert process.stdout.readline() == "one\n"


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_merge(forager, kind):
    for site in "abc":
        build(forager, site, urls(site, 1000), "--kind", kind, "-n", 3000, "--compress")
    forager.run("filter", "merge", "-o", "a", "a", "b", "c")
    assert query(forager, "a", "".join(urls(site, 1000) for site in "abc"), "--count") == "3000\n"
    assert info(forager, "a")["error_rate"] == 0.01


def test_merges_that_would_be_wrong_are_refused(forager, tmp_path):
    build(forager, "a", urls("a", 1000))
    build(forager, "b", urls("b", 1000))
    build(forager, "larger", urls("b", 2000))
    build(forager, "fuse", urls("b", 1000), "--kind", "fuse")
    for names, reason in [
        (["a", "b"], "sized for 1000 keys"),
        (["a", "larger"], "larger: cannot merge filters that differ in size"),
        (["a", "fuse"], "fuse: expected a blocked filter"),
        (["fuse", "fuse"], "cannot be merged"),
    ]:
        assert reason in forager.run("filter", "merge", "-o", "out", *names, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_too_many_keys_grow_a_filter_or_are_refused(forager, tmp_path):
    for capacity in (1, 1000):
        assert "raise --capacity" in build(forager, "f", urls("a", 5000), "-n", capacity, status=1).stderr
    assert not (tmp_path / "f").exists()
    build(forager, "f", urls("a", 5000), "-n", 100, "--kind", "scalable")
    assert len(info(forager, "f")["stages"]) == 4


def test_keyed(forager, tmp_path):
    for name, text in [("right", "s3cret\n"), ("same", "s3cret"), ("wrong", "guess"), ("empty", "\n")]:
        (tmp_path / name).write_text(text)
    build(forager, "f", "one\n", "--secret-file", "right")
    assert query(forager, "f", "one\ntwo\n", "--secret-file", "same") == "one\n"
    assert info(forager, "f", "--secret-file", "right")["keyed"]
    for options, status, reason in [
        ([], 1, "no secret"),
        (["--secret-file", "wrong"], 1, "not the one"),
        (["--secret-file", "missing"], 1, "No such file"),
        (["--secret-file", "empty"], 2, "is empty"),
    ]:
        assert reason in forager.run("filter", "info", "f", *options, status=status).stderr


def test_bad_input_is_named_and_loses_nothing(forager, tmp_path):
    build(forager, "f", urls("a", 1000))
    good = (tmp_path / "f").read_bytes()
    assert "--error-rate" in build(forager, "f", "", "-p", 1, status=2).stderr
    assert "--capacity" in build(forager, "f", "", "-n", 0, status=2).stderr
    assert "missing.txt" in build(forager, "f", "", "missing.txt", status=1).stderr
    assert "line 2" in build(forager, "f", "a\n" + "x" * 2**21, status=1).stderr
    assert (tmp_path / "f").read_bytes() == good
    (tmp_path / "cut").write_bytes(good[:500])
    assert "cut: the filter is truncated" in forager.run("filter", "info", "cut", status=1).stderr


def test_build_does_not_overwrite_a_list_of_keys(forager, tmp_path):
    (tmp_path / "urls.txt").write_text("one\n")
    assert "not a filter" in build(forager, "urls.txt", "", "urls.txt", status=2).stderr
    assert (tmp_path / "urls.txt").read_text() == "one\n"
