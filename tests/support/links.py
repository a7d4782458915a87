"""Windows lets only some users make symbolic links."""

import tempfile
from pathlib import Path

import pytest


def _can_link():
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to("file")
        except OSError:
            return False
        return Path(folder, "link").is_symlink()  # Wine reports success, and makes none


CAN_LINK = _can_link()
needs_links = pytest.mark.skipif(not CAN_LINK, reason="needs symbolic links")
