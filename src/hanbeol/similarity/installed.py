"""Where each system keeps its fonts."""

import os
import sys
from pathlib import Path

import platformdirs


def font_folders() -> list[Path]:
    """Those that exist, the user's own among them."""
    if sys.platform == "win32":
        own = platformdirs.user_data_path() / "Microsoft" / "Windows" / "Fonts"
        folders = [Path(os.environ["SYSTEMROOT"], "Fonts"), own]
    elif sys.platform == "darwin":
        # Fonts that Font Book has downloaded are assets.
        assets = sorted(Path("/System/Library/AssetsV2").glob("com_apple_MobileAsset_Font*"))
        folders = [
            *(root / "Library" / "Fonts" for root in (Path("/System"), Path("/"), Path.home())),
            *assets,
        ]
    else:
        shared = platformdirs.PlatformDirs().iter_data_paths()
        folders = [*(each / "fonts" for each in shared), Path("/usr/share/fonts"), Path.home() / ".fonts"]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
