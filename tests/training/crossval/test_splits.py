from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.frame import Intrinsics
from core.samples import FrameFiles, Sample
from core.system.errors import UserError
from training.crossval.splits import every_fifth_frame, read_splits


def splits_of(text, folder):
    (folder / "ids.txt").write_bytes(text.encode(errors="replace"))
    return read_splits(folder / "ids.txt")


def test_the_standard_list_has_ten_trials_of_one_instance_per_class(data):
    splits = read_splits(data / "washington-depth-300/testinstance_ids.txt")

    assert list(splits) == list(range(1, 11))
    assert {len({name.rpartition("_")[0] for name in each}) for each in splits.values()} == {51}


@pytest.mark.parametrize(
    "text",
    [
        "****** trial 1 ******\napple_3\nbell_pepper_6\n\n\n****** trial 2 ******\napple_1\n",
        '\ufeffTest instances\r\nTRIAL 2\r\nApple_1 \r\nTrial 1:\r\napple_3;\r\n"bell_pepper_6"',
        "# trial 1\napple_3, bell_pepper_6 # hard\n# trial 2\n\tapple_1",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text, tmp_path):
    assert splits_of(text, tmp_path) == {1: {"apple_3", "bell_pepper_6"}, 2: {"apple_1"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no .trial 1. heading"),
        ("apple_3\n", "line 1: expected a heading"),
        ("trial 1\napple_3\nbell_pep", "line 3: expected an instance"),
        ("trial 1\napple_3\ntrial 2\n", "trial 2 lists no instances"),
        ("trial 1\napple_3\ntrial 1\napple_2", "comes twice"),
        ("a" * 2_000_000, "too large"),
    ],
    ids=range(6),
)
def test_a_bad_list_is_refused(text, cause, tmp_path):
    with pytest.raises(UserError, match=rf"ids\.txt.*{cause}"):
        splits_of(text, tmp_path)


@given(
    st.lists(st.sampled_from(["trial 1", "trial 2", "apple_1", "\n", "\n"]) | st.text(max_size=4))
)
def test_any_text_gives_trials_or_a_message(tmp_path_factory, pieces):
    try:
        splits = splits_of("".join(pieces), tmp_path_factory.mktemp("list"))
    except UserError:
        return
    assert splits
    assert all(splits.values())


@pytest.mark.parametrize(
    ("frames", "kept"),
    [
        (range(1, 13), [1, 6, 11]),
        ([1, 2, 3, 5, 6, 7, 8], [1, 6]),
        ([1, 6, 11], [1, 6, 11]),
        ([5, 10, 15], [5, 10, 15]),
        ([2, 4, 6], [2, 4, 6]),
    ],
)
def test_only_the_full_dataset_is_thinned(frames, kept):
    lens = Intrinsics(570, 570, 0, 0)
    files = [FrameFiles(None, Path(f"cap_1_2_{n}_depthcrop.png"), lens, index=n) for n in frames]

    thinned = every_fifth_frame([Sample("", "cap", "cap_1", each) for each in files])

    assert [sample.files.index for sample in thinned] == kept
