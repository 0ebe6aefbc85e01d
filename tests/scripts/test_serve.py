import http.client
import io
import json
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from PIL import Image

from glyphwise.latex.formats import FORMATS, convert
from glyphwise.reading.results import Reading

X = {"latex": "x", "score": 0.5}


def begin_upload(client, headers):
    """Send a request's head, and leave its body to the test."""
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)
    connection.putrequest("POST", "/api/read")
    for header in headers.items():
        connection.putheader(*header)
    connection.endheaders()
    return closing(connection)


def answer_to(connection):
    response = connection.getresponse()
    return response.status, json.load(response)["error"]


def test_raw_form_and_chunked_uploads_read_as_the_command_does(server, cli, quadratic, examples):
    expected = json.loads(cli("read", "--json", quadratic).stdout)
    del expected["file"]
    assert expected["latex"] == examples[quadratic]
    data = quadratic.read_bytes()
    for upload in (
        {"content": data},
        {"content": data, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},  # As curl sends.
        {"content": iter([data[:100], data[100:]])},
        {"content": data + bytes(2_000_000)},  # This much waits on disk.
        {"files": {"file": ("a.png", data + bytes(2_000_000))}},
        {"files": {"image": ("<b>.png", data)}},
    ):
        assert server.post("/api/read", **upload).json() == expected


def test_alternatives_and_doubts_are_the_commands(server, cli, picture, tmp_path):
    picture.resize((picture.width // 7, picture.height // 7)).save(file := tmp_path / "blurred.png")
    expected = json.loads(cli("read", "--json", "--top-k", "3", "--doubts", "--format", "typst", file).stdout)
    del expected["file"]
    assert expected["alternatives"] and expected["doubts"]
    assert (
        server.post("/api/read?top_k=3&doubts=true&format=typst", content=file.read_bytes()).json()
        == expected
    )


def test_options_come_from_the_query_or_the_form(server, quadratic, examples):
    files = {"file": quadratic.read_bytes()}
    by_query = server.post("/api/read?format=markdown&inline=true", content=files["file"]).json()
    by_form = server.post("/api/read?inline=true", files=files, data={"format": "markdown"}).json()
    assert by_query == by_form
    assert by_form["markdown"] == f"${examples[quadratic]}$"


def test_a_page_and_box_of_a_pdf(server, easy):
    (first, _), (second, wanted) = list(easy.items())[:2]
    sheet = Image.new("L", (1500, 1200), 255)
    with Image.open(first) as above, Image.open(second) as below:
        sheet.paste(above, (100, 100))
        sheet.paste(below, (100, 700))
    blank = Image.new("L", sheet.size, 255)
    blank.save(pdf := io.BytesIO(), "PDF", resolution=300, quality=95, save_all=True, append_images=[sheet])
    assert server.post("/api/read?page=2&box=0,144,360,288", content=pdf.getvalue()).json()["latex"] == wanted
    assert "no page 3" in server.post("/api/read?page=3", content=pdf.getvalue()).json()["error"]


@pytest.mark.parametrize(
    ("path", "request_", "status", "cause"),
    [
        ("/api/read", {}, 422, "the file is empty"),
        ("/api/read", {"content": b"hello"}, 422, "not a picture"),
        ("/api/read", {"content": b"README.md"}, 422, "not a picture"),
        ("/api/read?top_k=0", {}, 422, "top_k: "),
        ("/api/read?topk=2", {}, 422, "topk: there is no such option"),
        ("/api/read?format=word", {}, 422, "'typst'"),
        ("/api/read?box=a,b", {}, 422, "box: "),
        ("/api/read?box=1,2,3", {}, 422, "four numbers"),
        ("/api/read?page=1", {"content": b"hello"}, 422, "not a PDF"),
        ("/api/read", {"files": {"file": b"x"}, "data": {"top_k": "many"}}, 422, "top_k: "),
        ("/api/read", {"files": {"file": (None, "a.png")}}, 422, "file=@"),
        ("/api/read", {"files": {"a": b"x", "b": b"y"}}, 400, "Too many files"),
        ("/api/read", {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "boundary"),
        ("/api/convert", {"content": b"{"}, 422, "JSON object"),
        ("/api/convert", {"json": {"latex": "x"}}, 422, "format: "),
        ("/api/convert", {"json": {"latex": r"\nope", "format": "typst"}}, 422, r"\nope"),
        ("/api/preview", {"json": {"latex": "x" * 20_001}}, 422, "20000 characters"),
        ("/api/preview", {"json": {"latex": "x" * 200_000}}, 413, "131,072 bytes"),
        ("/api/health", {}, 405, "POST /api/health"),
        ("/read", {}, 404, "see /docs"),
    ],
)
def test_an_error_names_its_cause(server, path, request_, status, cause):
    response = server.post(path, **request_)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize("format", FORMATS)
def test_convert(server, format):
    response = server.post("/api/convert", json={"latex": r"\frac{a}{b}", "format": format})
    assert response.json() == {"text": convert(r"\frac{a}{b}", format)}


@pytest.mark.parametrize(
    "latex",
    [
        "x^{" * 4900 + "}" * 4900,
        "{" * 19_999,
        r"\newcommand{\a}[1]{" + "x^{" * 2000 + "#1" + "}" * 2001 + r"\a{" * 200 + "}" * 200,
    ],
    ids=["scripts", "braces", "macro"],
)
def test_deep_nesting_does_not_overflow_the_parsers_stack(server, latex):
    assert server.post("/api/preview", json={"latex": latex}).status_code == 422
    assert server.post("/api/convert", json={"latex": latex, "format": "typst"}).status_code == 422


def test_the_docs_cover_every_route_option_and_format(server):
    api, docs = server.get("/openapi.json").json(), server.get("/docs").text
    assert set(api["paths"]) == {"/api/read", "/api/convert", "/api/preview", "/api/health"}
    read = api["paths"]["/api/read"]["post"]
    options = {option["name"] for option in read["parameters"]}
    assert options == {"top_k", "doubts", "format", "inline", "page", "box"}
    assert set(read["requestBody"]["content"]) == {"application/octet-stream", "multipart/form-data"}
    keys = Reading.__annotations__.keys() - {"uncorrected", "edits"}  # The server has no corrector.
    assert {*FORMATS, *keys} == set(api["components"]["schemas"]["Reading"]["properties"])
    assert [word for word in (*api["paths"], *options, *FORMATS, "Retry-After") if word not in docs] == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "Formulas.test", "Origin": "https://formulas.test"}, 200),
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_pages_are_refused(scripted_server, headers, status):
    seen = []
    client = scripted_server(lambda data: seen.append(data) or X, names=["formulas.test"])
    response = client.post("/api/read", content=b"x", headers=headers)
    assert (response.status_code, bool(seen)) == (status, status == 200)
    assert "access-control-allow-origin" not in response.headers
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_a_large_upload_is_refused_before_it_ends(scripted_server):
    client = scripted_server(lambda data: X, upload_bytes=1000)
    refusal = (413, "the request is over the limit of 1,000 bytes")
    with begin_upload(client, {"Content-Length": "1001"}) as connection:
        assert answer_to(connection) == refusal
    with begin_upload(client, {"Transfer-Encoding": "chunked"}) as connection:
        connection.send((b"1f5\r\n" + bytes(501) + b"\r\n") * 2)
        assert answer_to(connection) == refusal
    assert client.post("/api/read", files={"file": bytes(5_000_000)}).status_code == 413
    assert client.post("/api/read", content=bytes(1000)).json() == X


def test_a_slow_or_abandoned_upload_gives_its_place_back(scripted_server):
    client = scripted_server(lambda data: X, upload_seconds=1, queue=2)
    for _ in range(2):
        with begin_upload(client, {"Content-Length": "10"}) as connection:
            connection.send(b"123")
        with begin_upload(client, {"Content-Length": "10"}) as connection:
            connection.send(b"123")
            assert answer_to(connection) == (408, "the upload took longer than the limit of 1 s")
    assert client.post("/api/read", content=b"x").json() == X


def test_a_full_queue_refuses_pictures_and_nothing_else(scripted_server):
    reading, finish = threading.Barrier(3, timeout=60), threading.Event()

    def read(data):
        if data == b"slow":
            reading.wait()  # This also shows that two threads read at once.
            finish.wait(60)
        return X

    client = scripted_server(read, threads=2, queue=2)
    with ThreadPoolExecutor(2) as pool:
        slow = [pool.submit(client.post, "/api/read", content=b"slow") for _ in range(2)]
        reading.wait()
        refused = client.post("/api/read", content=b"x")
        others = client.get("/api/health"), client.post("/api/preview", json={"latex": "x"}), client.get("/")
        finish.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert [response.status_code for response in others] == [200] * 3
    assert [job.result().json() for job in slow] == [X, X]
    assert client.post("/api/read", content=b"x").json() == X


def test_a_fault_in_the_reader_is_json_and_spares_the_next_request(scripted_server):
    client = scripted_server(lambda data: {"latex": "x", "score": 1 / int(data)}, queue=1)
    failed = client.post("/api/read", content=b"0")
    assert failed.status_code == 500 and "ZeroDivisionError" in failed.json()["error"]
    assert client.post("/api/read", content=b"2").json() == X


def test_it_listens_on_loopback_without_torch_and_stops_quietly(serve, quadratic, capfd):
    with serve(
        "--max-upload", "3", "--upload-timeout", "4", "--queue", "5", python=["-Ximporttime"]
    ) as client:
        assert client.base_url.host == "127.0.0.1"
        assert client.post("/api/read?format=typst", content=quadratic.read_bytes()).status_code == 200
        stated = {"upload_bytes": 3 * 2**20, "upload_seconds": 4, "queue": 5, "latex_characters": 20_000}
        assert client.get("/api/health").json()["limits"] == stated
        if sys.platform != "win32":
            client.process.send_signal(signal.SIGINT)
            assert client.process.wait(60) == 130
    log = capfd.readouterr().err.splitlines()
    assert [line for line in log if not line.startswith("import time:")] == []
    imported = {line.split()[-1] for line in log}
    assert "onnxruntime" in imported and not imported & {"torch", "transformers"}


def test_a_taken_port(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli("serve", "--port", port)
    assert done.returncode == 2 and done.stderr.startswith(f"glyphwise: port {port} is taken; choose another")


@pytest.mark.parametrize("module", ["fastapi", "uvicorn", "python_multipart"])
def test_without_the_extra_one_line_says_what_to_install(python, module):
    program = (
        f"import sys, glyphwise.scripts.cli as cli; sys.modules[{module!r}] = None; sys.exit(cli.main())"
    )
    done = python("-c", program, "serve")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and 'pip install ".[serve]"' in line
