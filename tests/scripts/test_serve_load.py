import io
import random
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
from PIL import Image

REQUESTS, CLIENTS, ROUNDS = 2000, 16, 4


def test_mixed_requests_are_neither_lost_nor_crossed_and_memory_is_flat(serve, examples):
    pictures = [file.read_bytes() for file in examples if not file.stem.startswith("long")]
    # Each kind of upload carries this much, so keeping any one kind would add over 30 MB.
    ballast = bytes(300_000)
    Image.new("L", (600, 600), 255).save(blank := io.BytesIO(), "BMP")

    with serve("--threads", "2", "--max-upload", "1") as server:
        alone = [server.post("/api/read", content=data).json() for data in pictures]
        assert len({reading["latex"] for reading in alone}) == len(pictures)

        def case(number):
            """A path, what to send, and the status and the answer, or a part of the error, to expect."""
            which = number % len(pictures)
            good = pictures[which] + ballast
            return [
                ("/api/read", {"content": good}, 200, alone[which]),
                ("/api/read", {"files": {"file": good}}, 200, alone[which]),
                ("/api/read", {"content": iter([good[:999], good[999:]])}, 200, alone[which]),
                ("/api/read", {"content": blank.getvalue()[:-number]}, 422, "cut short"),
                ("/api/read", {"content": b"text" + ballast}, 422, "not a picture"),
                ("/api/read", {"files": {"file": good}, "data": {f"o{number}": "1"}}, 422, f"o{number}:"),
                ("/api/read", {"content": iter([ballast] * 4)}, 413, "over the limit"),
                (
                    "/api/read",
                    {"content": good, "headers": {"Origin": f"http://{number}.test"}},
                    403,
                    f"/{number}.",
                ),
                (
                    "/api/convert",
                    {"json": {"latex": f"{number}", "format": "markdown"}},
                    200,
                    {"text": f"$${number}$$"},
                ),
                ("/api/preview", {"json": {"latex": f"{number}^{{"}}, 422, "}"),
            ][number % 10]

        def act_as_client(numbers):
            with httpx.Client(base_url=server.base_url, trust_env=False, verify=False, timeout=120) as client:
                for number in numbers:
                    path, request, status, expected = case(number)
                    response = client.post(path, **request)
                    assert response.status_code == status, (number, response.text)
                    answer = response.json()
                    assert answer == expected if status == 200 else expected in answer["error"], number
            return len(numbers)

        numbers = random.Random(0).sample(range(1, REQUESTS + 1), REQUESTS)
        answered, megabytes = 0, []
        with ThreadPoolExecutor(CLIENTS) as pool:
            for turn in range(ROUNDS):
                batch = numbers[turn::ROUNDS]
                answered += sum(pool.map(act_as_client, (batch[at::CLIENTS] for at in range(CLIENTS))))
                megabytes.append(psutil.Process(server.process.pid).memory_info().rss / 1e6)

    assert answered == REQUESTS
    assert megabytes[-1] - megabytes[0] < 25, megabytes
