import itertools
import threading
from functools import partial

from glyphwise.reading.parallel import run_in_order


def test_jobs_overlap_and_results_keep_their_order():
    second_is_done = threading.Event()
    jobs = [lambda: second_is_done.wait(30) and "first", lambda: second_is_done.set() or "second"]
    assert list(run_in_order(jobs, 2)) == ["first", "second"]


def test_an_endless_input_is_taken_only_a_little_ahead():
    numbers = itertools.count()
    results = run_in_order((partial(int, number) for number in numbers), 2)
    assert list(itertools.islice(results, 100)) == list(range(100))
    assert next(numbers) <= 108
