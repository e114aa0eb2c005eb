"""Folders that stand for a machine's "/", or for a part of it."""


def write(root, files):
    """`files` gives the text for each path. The folders on the way are made."""
    for name, text in files.items():
        path = root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
