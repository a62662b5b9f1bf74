"""Times flashtext on the data that the speed example wrote to a folder."""

import sys
import timeit
from pathlib import Path

from flashtext import KeywordProcessor


def lines(name):
    return (Path(sys.argv[1]) / f"{name}.txt").read_text(encoding="utf-8").splitlines()


processor = KeywordProcessor()
processor.add_keywords_from_list(lines("terms"))
for language in ("english", "korean"):
    questions = lines(language)

    def run():
        return sum(len(processor.extract_keywords(question)) for question in questions)

    seconds = min(timeit.repeat(run, number=1, repeat=7))
    print(f"{language}: {seconds / len(questions) * 1e6:.2f}µs a question, {run()} mentions")
