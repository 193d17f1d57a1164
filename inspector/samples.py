"""Where the sample sessions are, for the demo and the lessons."""

from pathlib import Path


def samples_folder() -> Path:
    """Inside the package when it comes from a wheel, and beside it in a checkout."""
    packaged = Path(__file__).with_name("sample_sessions")
    return packaged if packaged.is_dir() else packaged.parent.with_name("sample_sessions")
