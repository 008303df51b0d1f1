"""The command line and the scratch folders of the benchmarks that crawl."""

import argparse
import dataclasses
import os
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from servers import ISOLATED


def expect(what: str, found: int, expected: int) -> None:
    if found != expected:
        sys.exit(f"{what}: {found:,}, not {expected:,}")


@dataclasses.dataclass
class Workspace:
    scale: float
    scratch: Path | None

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name).resolve()


def scenario_parser(
    description: str, scenarios: Mapping[str, object], default: str
) -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<14}{scenario.__doc__}" for name, scenario in scenarios.items())
    parser = argparse.ArgumentParser(
        description=description,
        epilog=f"scenarios:\n{listing}",
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"default: {default}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the simulated webs' sizes")
    parser.add_argument("--scratch", type=Path, help="where crawls write (default: the temporary folder)")
    return parser


def start_scenarios(parser: argparse.ArgumentParser, names: Collection[str]) -> argparse.Namespace:
    """Reads the command line, and goes on in a network namespace that has only the loopback device."""
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(names):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    if options.scale <= 0 or getattr(options, "rounds", 1) < 1:
        parser.error("--rounds and --scale must be above 0")
    if not os.environ.get("FORAGER_BENCH_ISOLATED"):
        direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        os.execvpe(
            ISOLATED[0], [*ISOLATED, sys.executable, *sys.argv], {**direct, "FORAGER_BENCH_ISOLATED": "1"}
        )
    return options
