import os
import shutil
import subprocess
import time

import pytest

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xclip")), reason="these need Xvfb and xclip"
)
XCLIP = ["xclip", "-selection", "clipboard"]


@pytest.fixture(autouse=True)
def desktop(monkeypatch):
    """An X server of the test's own, so that the user's clipboard is never touched."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "64x64x8"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


def held(kind="UTF8_STRING"):
    return subprocess.run([*XCLIP, "-target", kind, "-out"], capture_output=True).stdout


def hold(data, kind="UTF8_STRING"):
    subprocess.run(
        [*XCLIP, "-target", kind], input=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    deadline = time.monotonic() + 5
    while held(kind) != data:
        assert time.monotonic() < deadline


def test_a_copied_picture_is_replaced_by_its_formula(cli, quadratic, examples):
    hold(quadratic.read_bytes(), "image/png")
    done = cli("read", "--clipboard", "--copy", "--format", "markdown")  # Returns though xclip lives on.
    assert (done.returncode, done.stdout, done.stderr) == (0, f"$${examples[quadratic]}$$\n", "")
    assert held().decode() == f"$${examples[quadratic]}$$"


def test_copied_files_are_read_and_copied_without_their_names(cli, easy, tmp_path):
    files = [tmp_path / f"é #{at}.png" for at in range(len(easy))]
    for source, file in zip(easy, files, strict=True):
        shutil.copy(source, file)
    hold("".join(f"{file.as_uri()}\r\n" for file in files).encode(), "text/uri-list")
    lines = cli("read", "--clipboard", "--copy").stdout.splitlines()
    assert lines == [f"{file}\t{latex}" for file, latex in zip(files, easy.values(), strict=True)]
    assert held().decode() == "\n".join(easy.values())


@pytest.mark.parametrize("content", [b"", b"my notes"])
def test_a_clipboard_without_a_picture_is_named_and_kept(cli, content):
    if content:
        hold(content)
    done = cli("read", "--clipboard", "--copy")
    assert (done.returncode, done.stdout, held()) == (1, "", content)
    assert done.stderr.startswith("glyphwise: clipboard: it holds no picture")


def test_without_the_program_the_result_is_still_printed(cli, quadratic, examples, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    done = cli("read", quadratic, "--clipboard", "--copy")
    assert (done.returncode, done.stdout) == (1, f"{quadratic}\t{examples[quadratic]}\n")
    assert ["xclip" in line for line in done.stderr.splitlines()] == [True, True]


def test_a_copy_that_does_not_arrive_is_reported(cli, quadratic, monkeypatch):
    monkeypatch.setenv("DISPLAY", "not-a-display")
    done = cli("read", quadratic, "--copy")
    assert (done.returncode, "cannot be written" in done.stderr) == (1, True)
