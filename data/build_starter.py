"""Build seatmate_data/starter.npz from starter.zip. Run it when the build output changes."""

from seatmate.datasets.build import build_dataset
from seatmate.datasets.prebuilt import get_path, save_starter
from seatmate.datasets.source import get_starter_source
from seatmate.util.progress import discard_progress

if __name__ == "__main__":
    save_starter(build_dataset(get_starter_source(), discard_progress))
    print(f"{get_path().stat().st_size / 1e6:.1f} MB")
