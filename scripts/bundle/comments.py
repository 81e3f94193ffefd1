"""Finds the copyright notices in the comments of C and C++ files."""

import re

# Comments that follow each other without a blank line are one notice, such as a block of // lines.
ADJACENT_COMMENTS = re.compile(rb"(?:(?:/\*.*?\*/|//[^\n]*)[ \t\r]*\n?[ \t]*)+", re.DOTALL)


def copyright_notices(sources: list[bytes]) -> bytes:
    """Returns each distinct comment that mentions a copyright, or nothing if there is none."""
    notices = dict.fromkeys(
        comment.strip() + b"\n"
        for source in sources
        for comment in ADJACENT_COMMENTS.findall(source)
        if b"copyright" in comment.lower()
    )
    return b"\n".join(notices)
