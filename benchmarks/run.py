"""Run the benchmarks and print them as Markdown: `python benchmarks/run.py [topic ...]`."""

import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    found = sorted(path.stem for path in Path(__file__).parent.glob("bench_*.py"))
    for name in [f"bench_{topic}" for topic in sys.argv[1:]] or found:
        module = import_module(name)
        title = name.removeprefix("bench_").replace("_", " ").capitalize()
        print(f"\n## {title}\n\n{module.__doc__.strip()}\n")
        print("| What | Measured | Target | Met |\n|---|---|---|---|")
        for result in module.run():
            met = {True: "yes", False: "**no**", None: ""}[result.met]
            print(f"| {result.what} | {result.measured} | {result.target} | {met} |", flush=True)


if __name__ == "__main__":
    main()
