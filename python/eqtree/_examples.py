"""The tutorial's files."""

from pathlib import Path

from ._errors import InputError


def example(name: str) -> Path:
    """Return the path of one of the tutorial's files, such as "dqn.zip", "car.inv" or "plant.inv"."""
    package = Path(__file__).resolve().parent
    folder = package / "tutorial"  # where a wheel has them
    if not folder.is_dir():
        folder = package.parents[1] / "examples" / "tutorial"
    files = {file.name: file for file in sorted(folder.glob("*")) if file.is_file()}
    if name not in files:
        raise InputError(f"there is no example {name!r}; choose from {', '.join(files)}")
    return files[name]
