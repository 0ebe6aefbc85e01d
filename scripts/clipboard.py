"""Take a picture or files from the system's clipboard, and put text on it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote_to_bytes, urlsplit

import pyperclip
from PIL import Image, ImageGrab, UnidentifiedImageError

from glyphwise.ink.errors import PictureError

_NEEDS = "it needs a desktop session, with xclip on X11 or wl-clipboard on Wayland"
_FINDER_FILES = (
    'ObjC.import("AppKit");'
    '(ObjC.deepUnwrap($.NSPasteboard.generalPasteboard.propertyListForType("NSFilenamesPboardType")) || [])'
    '.map(path => "file://" + encodeURIComponent(path).replace(/%2F/g, "/")).join("\\n")'
)


def paste() -> Image.Image | list[str]:
    """Return the paths of copied files, or else the copied picture."""
    try:
        # Files come first, because for those the Finder also offers a picture of their icon.
        found = _copied_files() or ImageGrab.grabclipboard()
    except (FileNotFoundError, NotImplementedError) as error:
        raise PictureError(f"cannot be read; {_NEEDS}") from error
    except UnidentifiedImageError:  # xclip hands over text, whatever it is asked for.
        found = None
    except (OSError, Image.DecompressionBombError) as error:
        raise PictureError(f"cannot be read ({error})") from error
    if not found:
        raise PictureError("it holds no picture or file; copy one first")
    return found


def copy(text: str) -> None:
    """Replace the clipboard's content, or raise `OSError`."""
    try:
        with _detached_output():
            pyperclip.copy(text)
            # pyperclip does not notice when its program fails, or wait until that has taken over.
            for wait in (0, 0.05, 0.2):
                time.sleep(wait)
                if pyperclip.paste().splitlines() == text.splitlines():
                    return
    except (pyperclip.PyperclipException, OSError, UnicodeError) as error:
        cause = _NEEDS if sys.platform == "linux" else error
        raise OSError(f"cannot be written; {cause}") from error
    raise OSError("cannot be written; the desktop did not take the text")


def _copied_files() -> list[str]:
    if sys.platform == "win32":  # Pillow lists them there.
        return []
    if sys.platform == "darwin":
        command = ["osascript", "-l", "JavaScript", "-e", _FINDER_FILES]
    elif os.environ.get("WAYLAND_DISPLAY"):
        command = ["wl-paste", "--type", "text/uri-list"]
    elif os.environ.get("DISPLAY"):
        command = ["xclip", "-selection", "clipboard", "-target", "text/uri-list", "-out"]
    else:
        raise PictureError(f"cannot be read; {_NEEDS}")
    lines = subprocess.run(command, capture_output=True).stdout.splitlines()
    addresses = (urlsplit(os.fsdecode(line)) for line in lines if line.startswith(b"file:/"))
    return [os.fsdecode(unquote_to_bytes(os.fsencode(address.path))) for address in addresses]


@contextmanager
def _detached_output() -> Iterator[None]:
    """xclip and wl-copy live on. If they held our output open, `$(glyphwise ...)` would never return."""
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for stream in saved:
            os.dup2(nowhere, stream)
        yield
    finally:
        for stream, original in saved.items():
            os.dup2(original, stream)
            os.close(original)
        os.close(nowhere)
