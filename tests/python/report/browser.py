"""What Chromium makes of a page."""

import html
import re
import shutil
import subprocess

import pytest

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def shown(path, fragment=""):
    """The document once its scripts have run, without them and without attributes that may hold markup."""
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={path.parent}/profile", "--dump-dom"]
    page = subprocess.run([*command, path.as_uri() + fragment], capture_output=True, text=True, check=True).stdout
    return re.sub(r'<script.*?</script>| (title|srcdoc)=".*?"', "", page, flags=re.DOTALL)


def rows_of(page, table):
    """The text of each cell."""
    rows = re.findall(r"<tr>(<td.*?)</tr>", re.search(rf'<table id="{table}">(.*?)</table>', page, re.DOTALL)[1])
    return [
        [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall(r"<td.*?>(.*?)</td>", row)] for row in rows
    ]
