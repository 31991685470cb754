import shutil
import sys

import pytest
from programs import BUILD, furnish

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    """Makes a scratch folder with the files that examples may count on."""
    original = tmp_path_factory.mktemp("samples")
    furnish(original)
    return lambda: shutil.copytree(
        original, tmp_path_factory.mktemp("page"), symlinks=True, dirs_exist_ok=True
    )
