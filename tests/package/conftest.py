import shutil

import pytest
from newcomer import BUILD, Newcomer


@pytest.fixture(scope="session")
def user(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    yield Newcomer(home)
    shutil.rmtree(home)


@pytest.fixture(scope="session")
def dist(user):
    user.follow("Making a wheel")
    return user.checkout / "dist"


@pytest.fixture(scope="session")
def prefix(user):
    """The build under test, installed and then moved."""
    user.run(f"cmake --install '{BUILD}' --prefix first-place; rm -rf .local; mv first-place .local")
    return user.home / ".local"
