"""Adds to an installed tree the libraries that bin/natgrad needs, and their notices."""

import argparse
import sys
from pathlib import Path

from bundle import Refusal, embedded, libraries, notices, paths, portability


def main() -> None:
    parser = argparse.ArgumentParser(prog="bundle", description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--prefix", type=Path, required=True, help="the conda environment")
    parser.add_argument("--checkout", type=Path, required=True, help="natgrad's source folder")
    parser.add_argument(
        "--headers", type=Path, required=True, help="lists the included files, one a line"
    )
    parser.add_argument(
        "--npm", type=Path, nargs="*", default=[], help="the npm packages that were compiled in"
    )
    parser.add_argument(
        "--embedded", type=Path, default=embedded.TABLE, help="lists the code inside the libraries"
    )
    parser.add_argument(
        "--downloads", type=Path, required=True, help="keeps the fetched source distributions"
    )
    arguments = parser.parse_args()
    tree, prefix = arguments.tree, arguments.prefix

    originals = libraries.copy_into(tree, prefix)
    for binary in libraries.binaries(tree):
        paths.replace_prefix(binary, prefix)
        paths.check_absent(binary, arguments.checkout)
    portability.check(tree)

    # The included files reveal the header-only libraries. The compiler's and glibc's own headers
    # are outside the environment's include/, and ask for no notice.
    included = {Path(line).resolve() for line in arguments.headers.read_text().splitlines()}
    headers = [file for file in included if file.is_relative_to(prefix.resolve() / "include")]
    parts = embedded.load(arguments.embedded, arguments.downloads)
    gathered = notices.gather(prefix, originals, headers, parts, arguments.npm)
    notices.write(tree / "share/doc/natgrad", gathered)


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(f"Cannot make the bundle: {refusal}")
