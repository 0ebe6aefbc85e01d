"""Against a stand-in of the Hub on a loopback port."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import datasets
import huggingface_hub
import pytest

from glyphwise.processing.data import hub
from glyphwise.processing.data.sources import load_formulas

COMMIT = "1" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves the folder `hub/OWNER/NAME` of the working directory as a data set."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if "/datasets/" not in self.path:
            return self.send(b"", 404)
        _, owner, name, *rest = unquote(urlsplit(self.path).path).removeprefix("/api").strip("/").split("/")
        folder, kind = Path("hub", owner, name), rest[0] if rest else "revision"
        place = folder.joinpath(*rest[2:])
        if not place.exists():
            return self.send(
                b"", 404, **{"X-Error-Code": "EntryNotFound" if folder.exists() else "RepoNotFound"}
            )
        if kind == "resolve":
            return self.send(place.read_bytes(), ETag=hashlib.sha1(place.read_bytes()).hexdigest())
        tree = [
            {
                "type": "file" if file.is_file() else "directory",
                "path": file.relative_to(folder).as_posix(),
                "size": file.stat().st_size,
                "oid": hashlib.sha1(file.read_bytes() if file.is_file() else b"").hexdigest(),
            }
            for file in place.glob("*" if "recursive=false" in self.path.lower() else "**/*")
        ]
        siblings = [{"rfilename": file["path"]} for file in tree if file["type"] == "file"]
        info = {"id": f"{owner}/{name}", "sha": COMMIT, "siblings": siblings}
        return self.send(json.dumps(info if kind == "revision" else tree).encode())

    do_GET = do_HEAD = do_POST = answer

    def send(self, body, status=200, **headers):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), "X-Repo-Commit": COMMIT, **headers}.items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    constants = huggingface_hub.constants
    for owner, name, value in [
        (constants, "ENDPOINT", url),
        (constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"),
        (constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache")),
        (constants, "HF_HUB_OFFLINE", False),
        (constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True),
        (huggingface_hub.hf_api.api, "endpoint", url),
        (datasets.config, "HF_ENDPOINT", url),
        (datasets.config, "HF_HUB_OFFLINE", False),
        (datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache"),
        # These two would ask other hosts.
        (datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False),
        (datasets.config, "USE_PARQUET_EXPORT", False),
    ]:
        monkeypatch.setattr(owner, name, value)
    look_up = socket.getaddrinfo

    def only_the_stand_in(host, port, *rest, **options):
        if (host, port) != server.server_address:
            pytest.fail(f"asked for {host}:{port}")
        return look_up(host, port, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    yield server
    server.shutdown()
    server.server_close()


def test_a_parquet_data_set(write, png, parquet, capfd):
    for split, texts in {"train": ["007", ""], "test": ["x", "y"]}.items():
        cells = [{"bytes": png(width), "path": "a.png"} for width in (10, 20)]
        write({f"hub/me/set/data/{split}-00000-of-00001.parquet": parquet(image=cells, Formula=texts)})
    found = load_formulas("me/set")
    assert (list(found.rows["latex"]), found.problems) == (
        ["007"],
        ["me/set, train, row 2: the label is empty"],
    )
    assert list(load_formulas("hf://datasets/me/set", split="test").rows["aspect"]) == [1, 2]
    assert capfd.readouterr() == ("", "")


def test_an_image_folder_keeps_its_labels_as_text(write, png, capfd):
    write({f"hub/me/folder/train/{name}.png": png(width) for name, width in (("a", 10), ("b", 20))})
    write({"hub/me/folder/train/metadata.csv": "file_name,text\na.png,007\nb.png,NaN\n"})
    assert list(load_formulas("me/folder").rows["latex"]) == ["007", "NaN"]
    assert capfd.readouterr() == ("", "")


def test_earlier_downloads_serve_offline(write, png, parquet, monkeypatch):
    write({"hub/me/shards/train.parquet": parquet(image=[png()], text=["x"])})
    write({"hub/me/pictures/a.png": png(), "hub/me/pictures/metadata.csv": "file_name,text\na.png,y"})
    for _ in ("online", "offline"):
        assert [load_formulas(name).rows[0]["latex"] for name in ("me/shards", "me/pictures")] == ["x", "y"]
        monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ValueError, match="me/other: no such file or folder"):
        load_formulas("me/other")


def test_an_unknown_name(write):
    with pytest.raises(
        ValueError, match="dta/train: no such file or folder, and the Hub shows no such data set"
    ):
        load_formulas("dta/train")


def test_an_unreachable_hub_is_asked_once(server, write, monkeypatch):
    monkeypatch.setattr(hub, "load_dataset_builder", None)
    server.shutdown()
    server.server_close()
    with pytest.raises(ValueError, match=r"dta/train: no such file or folder, and .*refused"):
        load_formulas("dta/train")


@pytest.mark.parametrize("source", ["data/trian", "dta", "dta/gt.txt", "./dta/train", "a/b/c", "/no/such"])
def test_a_mistyped_path_is_not_taken_to_the_hub(source, write):
    write({"data/train/gt.txt": ""})
    with pytest.raises(ValueError, match=r"no such file or folder$"):
        load_formulas(source)
