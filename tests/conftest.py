import os

import pytest
from hypothesis import settings
from specimens import GOTHIC, PHRASE, write_glyphs

import hanbeol
from hanbeol.engines import Job, load_engine
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align

# The two test processes inherit this. With more threads each, they would fight for the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def gothic_folder(tmp_path_factory):
    return write_glyphs(tmp_path_factory.mktemp("gothic"), GOTHIC, PHRASE)


@pytest.fixture(scope="session")
def gothic(gothic_folder):
    """Ten pictures of Nanum Gothic, expanded."""
    return hanbeol.expand(
        gothic_folder, name="시험 고딕", author="한 벌", licence="OFL-1.1", font_version="1.2"
    )


@pytest.fixture(scope="session")
def gothic_ttf(gothic, tmp_path_factory):
    path = tmp_path_factory.mktemp("made") / "gothic.ttf"
    gothic.save(path)
    return path


@pytest.fixture(scope="session")
def gothic_design():
    return load_engine().draw(align(FontFile(GOTHIC).draw(PHRASE)), Job())
