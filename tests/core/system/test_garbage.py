import gc

import pytest

from core.system.garbage import without_collection


def test_collection_resumes_after_the_outermost_block_even_if_it_fails():
    @without_collection()
    def fail():
        with without_collection():
            pass
        raise LookupError(gc.isenabled())

    with pytest.raises(LookupError, match="False"):
        fail()
    assert gc.isenabled()
