import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb.formats.graphs.id_space import IdSpace

# Ids that differ only at their ends, on both sides of each width that is packed.
ids = st.builds(
    lambda length, end: "x" * length + end,
    st.sampled_from([0, 6, 7, 8, 15, 38, 39]),
    st.sampled_from(["1", "2", "11", "1\0", "1 ", "é", "None"]),
)


@given(st.lists(ids, min_size=1, max_size=4, unique=True), st.lists(ids | st.none(), max_size=3))
def test_it_answers_as_a_dict_does(known, others):
    space = IdSpace()
    for nref, id_ in enumerate(known):
        space.add([id_], [nref])
        assert space.find(known[nref::-1]).tolist() == list(range(nref, -1, -1))
    for other in others:
        if other not in known:
            with pytest.raises(KeyError) as caught:
                space.find([*known, other])
            assert caught.value.args == (other,)
