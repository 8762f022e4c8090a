"""Build zips, and read directory trees."""

import io
import zipfile


def make_zip(files, modified_at=(2027, 2, 1, 12, 0, 0)):
    """Return the bytes of a zip of `files`, which maps names or ZipInfos to contents."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, modified_at)
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def set_zip_flags(archive, flags):
    """Return `archive` with `flags` on every member: 0 drops the UTF-8 flag, 1 encrypts."""
    data = bytearray(archive)
    for signature, offset in ((b"PK\x03\x04", 6), (b"PK\x01\x02", 8)):
        start = -1
        while (start := data.find(signature, start + 1)) >= 0:
            data[start + offset : start + offset + 2] = flags.to_bytes(2, "little")
    return bytes(data)


def read_tree(directory):
    """Return the content of every file under `directory`, by path."""
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
